UPDATE pages SET url = 'https://example.com' || path WHERE url LIKE 'http:%';
