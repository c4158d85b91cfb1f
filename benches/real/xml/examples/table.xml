<table>
  <tr><td>Latency</td><td class="num">&gt; 5 ms</td></tr>
  <tr><td colspan="2">n/a &#x2014; offline</td></tr>
</table>
