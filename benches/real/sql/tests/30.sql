SELECT isbn, COALESCE(subtitle, title, 'untitled') FROM editions LIMIT 50 OFFSET 100;
