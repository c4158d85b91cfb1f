SELECT name FROM courses c WHERE EXISTS (SELECT * FROM enrolments e WHERE e.course_id = c.id AND e.grade < 50);
