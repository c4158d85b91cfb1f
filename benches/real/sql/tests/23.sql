SELECT id, ROW_NUMBER() OVER (ORDER BY score DESC) AS place FROM results;
