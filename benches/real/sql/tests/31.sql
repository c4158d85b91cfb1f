SELECT year, month, COUNT(id) /* includes refunds */ FROM payments GROUP BY year, month ORDER BY year, month;
