local M = {}

local escapes = { ['"'] = '\\"', ["\\"] = "\\\\", ["\r"] = "\\r", ["\0"] = "\\0" }

-----------------------------------------
-- Quotes a string, e.g. a"b => "a\"b"
-----------------------------------------
function M.quote(s)
  if type(s) ~= "string" then
    error("expected a string, got \"" .. type(s) .. "\"", 2)
  end
  return '"'..s:gsub('[%c"\\]', escapes)..'"'
end

M.red = function (s) return '\27[31m' .. s .. '\27[0m' end

return M
