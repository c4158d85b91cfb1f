select * from settings limit 5;
