<config>
  <!-- <logger name="sql" level="TRACE"/> -->
  <logger name="root" level="INFO" pattern="%d{HH:mm:ss} [%t] %m%n" />
</config>
