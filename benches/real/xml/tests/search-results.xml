<response total="2">
  <item rank="1"><title>Tea &#38; biscuits</title></item>
  <item rank="2"><title>Baker&apos;s dozen</title></item>
</response>
