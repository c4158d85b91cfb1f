INSERT INTO products (name, price, in_stock) VALUES ('Baker''s rack', 89.99, TRUE);
