<config>
  <property name="width"   value="1280"/>
  <property name="vsync"   value="on"/>
  <property name="data"    value="C:\Games\data"/>
</config>
