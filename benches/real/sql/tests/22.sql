SELECT code FROM warehouses
UNION
SELECT code FROM shops
ORDER BY code;
