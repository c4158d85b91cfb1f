/* Seed data */
INSERT INTO tags (id, label, parent_id)
VALUES
  (1, 'Café', NULL),
  (2, '日本茶', 1);
