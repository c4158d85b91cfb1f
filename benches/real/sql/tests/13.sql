SELECT t.team_id, t.n
FROM (SELECT team_id, COUNT(*) AS n FROM members GROUP BY team_id) t
WHERE t.n > 10;
