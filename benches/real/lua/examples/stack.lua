--- A last-in, first-out stack.
-- @module stack
local Stack = {}
Stack.__index = Stack

function Stack.new()
  return setmetatable({ items = {}, size = 0 }, Stack)
end

function Stack:push(value)
  self.size = self.size + 1
  self.items[self.size] = value
end

function Stack:is_empty()
  return self.size == 0
end

return Stack
