<?xml version="1.0"?>
<?xml-stylesheet type="text/xsl" href="feed.xsl"?>
<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/">
  <channel>
    <title xml:lang="fr">Actualités</title>
    <dc:date>2024-06-01</dc:date>
  </channel>
</rss>
