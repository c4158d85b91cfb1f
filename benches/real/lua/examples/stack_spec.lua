local Stack = require 'stack'

describe("a stack", function()
  local stack

  before_each(function()
    stack = Stack.new()
  end)

  it("starts empty", function()
    assert.are.same({}, stack.items)
  end)
end)
