for line in io.lines("hosts.txt") do
  -- TODO: handle trailing comments too
  if line == "" or
     line:sub(1, 1) == "#" then
    goto continue
  end
  print(line)
  ::continue::
end
