select a.id, b.id from parts a, parts b where a.serial = b.serial and a.id < b.id;
