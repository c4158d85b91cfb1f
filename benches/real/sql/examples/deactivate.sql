UPDATE users SET active = FALSE WHERE id = ?;
