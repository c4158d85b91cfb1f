SELECT SUM(CASE WHEN paid THEN amount ELSE 0 END) / SUM(amount) AS paid_share FROM invoices;
