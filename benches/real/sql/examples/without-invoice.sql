SELECT a.id
FROM accounts a
INNER JOIN plans p ON p.id = a.plan_id
WHERE NOT EXISTS (SELECT 1 FROM invoices i WHERE i.account_id = a.id);
