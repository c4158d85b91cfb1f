DELETE FROM sessions WHERE expires_at < NOW() OR user_id = -1;
