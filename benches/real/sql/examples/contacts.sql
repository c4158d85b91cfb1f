SELECT email FROM customers WHERE email IS NOT NULL
UNION ALL
SELECT "Contact Email" FROM suppliers;
