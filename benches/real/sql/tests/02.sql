SELECT COUNT(*) FROM page_views;
