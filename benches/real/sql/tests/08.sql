select email, count(*) from subscribers group by email having count(*) > 1;
