SELECT name FROM stations WHERE id IN (SELECT station_id FROM stops WHERE line = 'U2');
