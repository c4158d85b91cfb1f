<?xml version='1.0' encoding='UTF-8'?>
<testsuite errors="0" failures="0" name="api" timestamp="2024-02-20T09:15:00">
  <testcase classname="api.Users" name="test_list[page=2]" time="0.004" />
  <testcase classname="api.Users" name="test_delete" time="0.120" />
</testsuite>
