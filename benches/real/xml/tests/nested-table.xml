<body>
  <table>
    <tr>
      <td>
        <ul><li><p>Step 1: unpack</p></li><li><p>Step 2: run</p></li></ul>
      </td>
    </tr>
  </table>
</body>
