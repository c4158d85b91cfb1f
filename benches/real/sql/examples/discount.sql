UPDATE products
SET price = ROUND(price * (1 - 15 / 100.0), 2),
    updated_at = CURRENT_TIMESTAMP
WHERE category_id NOT IN (SELECT id FROM categories WHERE premium = 1);
