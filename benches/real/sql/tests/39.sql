INSERT INTO events(kind, payload, created_at) VALUES('click', '{"x": 10}', CURRENT_TIMESTAMP);
