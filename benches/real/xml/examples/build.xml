<project name="demo" default="compile">

  <property name="src" value="${basedir}/src"/>

  <target name="compile"
          depends="init">
    <echo>Compiling...</echo>
  </target>
</project>
