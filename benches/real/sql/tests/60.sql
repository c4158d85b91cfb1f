BEGIN;
INSERT INTO refunds (payment_id, amount) VALUES (881, 19.99);
UPDATE payments SET refunded = TRUE WHERE id = 881;
COMMIT;
