SELECT title, published_at FROM posts WHERE draft = FALSE ORDER BY published_at DESC LIMIT 10;
