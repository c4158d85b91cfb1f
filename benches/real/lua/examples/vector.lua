local sqrt = math.sqrt
local EPSILON = 1e-9

local function normalize(v)
   local length = sqrt(v.x*v.x + v.y*v.y)
   if length < EPSILON then return end
   v.x, v.y = v.x / length, v.y / length
end

normalize{x=3, y=-4}
