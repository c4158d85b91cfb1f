local MASK <const> = 0xFFFFFFFF

local function checksum(s)
  local h = 5381
  for i = #s, 1, -1 do
    h = ((h << 5) | (h >> 27)) ~ s:byte(i)
  end
  return h & MASK
end

print(string.format('%08x', checksum('abc')))
