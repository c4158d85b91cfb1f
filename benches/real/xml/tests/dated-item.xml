<item xmlns:dc="http://purl.org/dc/elements/1.1/">
  <title>新版本发布</title>
  <dc:date>2024-09-30T12:00:00Z</dc:date>
</item>
