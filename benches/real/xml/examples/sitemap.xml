<?xml version="1.0" encoding="UTF-8"?>
<urlset>
  <url>
    <loc>https://www.example.com/</loc>
    <lastmod>2024-01-15</lastmod>
  </url>
</urlset>
