<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0">
<channel>
<title>Service status</title>
<item>
<title>Resolved: slow uploads</title>
<link>https://status.example.net/incidents/481</link>
<description>&lt;p&gt;A disk was replaced.&lt;/p&gt;</description>
</item>
<item>
<title>Maintenance on Sunday</title>
</item>
</channel>
</rss>
