local function read_file(path)
  local file, err = io.open(path, "rb")
  if not file then
    return nil, ("can't open %s: %s"):format(path, err)
  end
  local text = file:read "*a"
  file:close()
  return text
end

return read_file
