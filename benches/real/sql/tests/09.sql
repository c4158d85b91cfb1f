SELECT b.*, s.label
FROM books b
JOIN shelves s ON s.id = b.shelf_id
JOIN rooms r ON r.id = s.room_id AND r.floor = 2;
