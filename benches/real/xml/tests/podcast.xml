<rss version="2.0">
  <channel>
    <title>Weekly build</title>
    <description>
      <![CDATA[
        <p>Compilers & coffee, episode [12]</p>
      ]]>
    </description>
  </channel>
</rss>
