-- Slowest endpoints today
SELECT
    route,
    ROUND(AVG(duration_ms), 1) AS mean_ms
FROM requests
WHERE day = CURRENT_DATE
GROUP BY route
ORDER BY 2 DESC
LIMIT 25;
