<testsuite name="parser" tests="2" time="0.031">
  <testcase name="empty_input"/>
  <testcase name="nested">
    <failure message="expected &quot;]&quot;">assert depth &lt; 3</failure>
  </testcase>
</testsuite>
