SELECT id, (SELECT COUNT(*) FROM comments WHERE comments.post_id = posts.id) AS replies FROM posts;
