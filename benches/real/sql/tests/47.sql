UPDATE counters SET hits = hits + 1 WHERE name = 'home';
