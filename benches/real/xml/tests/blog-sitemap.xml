<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>https://blog.example.org/a%20post</loc><lastmod>2023-11-02T08:00:00+01:00</lastmod></url>
<url><loc>https://blog.example.org/tags/rust</loc></url>
</urlset>
