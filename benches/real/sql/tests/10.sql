SELECT * FROM flights WHERE departs BETWEEN '2024-07-01' AND '2024-07-31' AND origin IN ('LHR', 'CDG', 'AMS');
