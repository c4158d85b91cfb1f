<html xmlns="http://www.w3.org/1999/xhtml">
  <head>
    <title>404 – Not found</title>
    <link rel="stylesheet" href="/main.css" />
  </head>
  <body>
    <p>That page isn't here. Try the <a href="/?from=404&amp;q=">home page</a>.</p>
  </body>
</html>
