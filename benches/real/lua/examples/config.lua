-- Server settings
return {
  host = "localhost",
  port = 8080,
  timeout = 2.5, -- seconds
  debug = false,
  paths = { "/usr/share/app", './data' },
  headers = {
    ["Content-Type"] = "text/html; charset=utf-8",
  },
}
