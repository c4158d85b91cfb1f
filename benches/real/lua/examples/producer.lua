local numbers = coroutine.wrap(function(...)
  local args = {...}
  while true do
    coroutine.yield(table.remove(args));
  end
end)

print(numbers(1, 2, 3))
