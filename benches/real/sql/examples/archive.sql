INSERT INTO orders_archive
SELECT * FROM orders WHERE year <= 2020;
