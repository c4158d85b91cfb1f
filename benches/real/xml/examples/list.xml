<ul>
  <li>Fruit
    <ul>
      <li>Apples</li>
    </ul>
  </li>
  <li>Bread &amp; butter</li>
</ul>
