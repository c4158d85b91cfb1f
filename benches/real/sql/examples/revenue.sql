-- Revenue by country, large markets only
SELECT country, COUNT(*) AS orders, SUM(price * quantity) AS revenue
FROM sales
GROUP BY country
HAVING SUM(price * quantity) > 1000.50
ORDER BY revenue DESC, country ASC;
