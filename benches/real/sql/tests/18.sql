SELECT id, name FROM venues WHERE city = 'Zürich' OR city = 'Genève';
