INSERT INTO likes (user_id, post_id) VALUES (?, ?)
