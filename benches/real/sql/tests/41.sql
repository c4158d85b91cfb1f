INSERT INTO queues (name) VALUES ('mail') RETURNING id;
