<table border="1" summary="Größen und Preise">
  <tr>
    <td>S</td>
    <td>9,90&#160;€</td>
  </tr>
  <tr>
    <td><b>XL</b></td>
    <td/>
  </tr>
</table>
