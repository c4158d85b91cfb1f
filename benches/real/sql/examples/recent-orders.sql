SELECT o.id, o.total, c.name AS customer
FROM orders o
JOIN customers c ON c.id = o.customer_id
WHERE o.created_at >= '2024-01-01' AND o.status <> 'cancelled'
ORDER BY o.created_at DESC
LIMIT 20;
