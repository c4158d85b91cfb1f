---Copies a table and everything in it.
---@param t table
local function copy(t)
    local result = {}
    for k, v in next, t do
        result[k] = type(v) == 'table' and copy(v) or v
    end
    return setmetatable(result, {
        __newindex = function() error('read-only') end
    })
end
