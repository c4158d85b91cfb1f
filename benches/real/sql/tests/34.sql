INSERT INTO schema_migrations VALUES (20240115);
