UPDATE devices
SET owner_id = NULL
WHERE last_seen < '2023-01-01'
  AND owner_id IS NOT NULL;
