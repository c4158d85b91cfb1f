<catalog>
	<item id='a1' stock='12'>
		<name>Schreibtisch, weiß</name>
		<price currency='EUR'>149.00</price>
	</item>
	<item id='a2' stock='0'/>
</catalog>
