SELECT * FROM messages WHERE thread_id = $1 ORDER BY sent_at LIMIT $2;
