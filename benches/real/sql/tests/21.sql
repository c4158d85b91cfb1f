WITH active AS (
  SELECT id FROM projects WHERE archived_at IS NULL
),
open_tasks AS (
  SELECT project_id FROM tasks WHERE state = 'open'
)
SELECT COUNT(*)
FROM active
JOIN open_tasks ON open_tasks.project_id = active.id;
