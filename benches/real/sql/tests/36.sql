INSERT INTO measurements (sensor_id, value, taken_at)
VALUES (3, -0.25, '2024-03-01 10:00:00'),
       (3, 0.5, '2024-03-01 10:05:00'),
       (4, NULL, '2024-03-01 10:05:00');
