UPDATE rooms r SET free = FALSE WHERE EXISTS (SELECT 1 FROM bookings b WHERE b.room_id = r.id);
