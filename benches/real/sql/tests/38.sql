INSERT INTO monthly_totals (month, total)
SELECT month, SUM(amount)
FROM payments
GROUP BY month;
