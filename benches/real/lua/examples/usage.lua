local usage = [[
Usage: backup [options] <dir>
  -v   print each file's name
]]

if #arg == 0 or arg[1] == '--help' then
  io.stderr:write(usage)
  os.exit(1)
end
