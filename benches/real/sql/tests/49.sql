update tasks set state = 'done', closed_at = now() where id in (4, 8, 15);
