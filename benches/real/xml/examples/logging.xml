<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<!--
  Logging set-up.
  Reloaded every 30 seconds.
-->
<config>
  <logger name="com.example.db" level="WARN"/>
</config>
