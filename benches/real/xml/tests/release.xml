<project default="dist" basedir=".">
  <!-- ===== Packaging ===== -->
  <target name="clean"/>
  <target name="dist" depends="clean, compile" description="Build the archive">
    <echo message='Writing "${dist.dir}/app.jar"'/>
  </target>
</project>
