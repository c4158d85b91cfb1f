insert into audit_log values (7, 'login', now());
