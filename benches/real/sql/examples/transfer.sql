BEGIN;
update accounts set balance = balance - 100 where id = 1; -- debit
update accounts set balance = balance + 100 where id = 2;
COMMIT;
