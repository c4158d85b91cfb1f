UPDATE carts
SET total = (SELECT SUM(price) FROM cart_lines WHERE cart_lines.cart_id = carts.id);
