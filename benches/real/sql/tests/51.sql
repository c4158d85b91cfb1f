UPDATE posts SET slug = REPLACE(LOWER(title), ' ', '-') WHERE slug = '';
