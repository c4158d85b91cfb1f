local socket = require("socket")

local function retry(action, ...)
  local attempts, ok, result = 0
  repeat
    ok, result = pcall(action, ...)
    attempts = attempts + 1
    if ok then break end
    socket.sleep(0.1 * 2 ^ attempts) -- back off
  until attempts >= 5
  assert(ok, result)
end
