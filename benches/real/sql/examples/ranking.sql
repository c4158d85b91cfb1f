SELECT region || '-' || store AS shop,
       RANK() OVER (PARTITION BY region ORDER BY total DESC) AS position
FROM store_totals;
