<testsuite name="math">
  <testcase name="divide">
    <failure type="AssertionError" message="expected 'inf' but got 0">Traceback:
  File "test_math.py", line 14, in divide
    assert 1 / x > limit
</failure>
  </testcase>
</testsuite>
