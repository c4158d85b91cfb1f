<config env="staging">
	<server host="db1.example.com" port="5432" primary="true">
		<property name="pool.size">20</property>
	</server>
	<server host="db2.example.com" port="5432"></server>
</config>
