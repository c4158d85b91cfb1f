INSERT INTO crm.leads (email, source) VALUES (LOWER('INFO@EXAMPLE.COM'), 'web');
