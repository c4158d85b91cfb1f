SELECT id FROM alerts WHERE raised_at > NOW() - INTERVAL '7 days';
