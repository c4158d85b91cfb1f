select id, email from users where id = 42
