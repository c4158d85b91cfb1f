insert into notes (title, body, pinned) values ('To do', 'Buy milk; call the bank', false);
