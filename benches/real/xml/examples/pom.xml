<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://example.org/POM/4.0.0">
  <name>widget-server</name>
  <version>1.4.2</version>
  <dependencies>
    <dependency>
      <name>junit</name>
      <version>4.13</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
