<html lang="en">
<head><title>About</title></head>
<body>
  <p>Read the <a href="/docs">manual</a> <b>first</b>.<br/>&#169; 2024</p>
</body>
</html>
