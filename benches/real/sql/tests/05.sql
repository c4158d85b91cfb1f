SELECT id FROM tickets WHERE assignee_id IS NULL AND priority >= 3
