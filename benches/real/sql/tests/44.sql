INSERT INTO members (team_id, role_id) VALUES (9, (SELECT id FROM roles WHERE name = 'viewer'));
