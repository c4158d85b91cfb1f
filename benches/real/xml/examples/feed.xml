<?xml version="1.0"?>
<rss version="2.0">
  <channel>
    <title>Release notes</title>
    <link>https://example.com/news?lang=en&amp;page=1</link>
    <item>
      <title>Version 2.1</title>
      <description><![CDATA[Now <b>twice</b> as fast.]]></description>
    </item>
  </channel>
</rss>
