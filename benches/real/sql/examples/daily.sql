WITH daily AS (
    SELECT CAST(created_at AS DATE) AS day, COUNT(DISTINCT user_id) AS n
    FROM analytics.events
    GROUP BY 1
)
SELECT day, n FROM daily WHERE n != 0;
