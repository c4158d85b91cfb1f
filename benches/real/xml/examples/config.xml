<config>
  <!-- Overridden in production -->
  <server host="localhost" port="8080"/>
  <property name="log.level" value="debug" />
</config>
