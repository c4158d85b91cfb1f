local page = [==[
<ul data-ids="[[1]]">$items</ul>
]==]

local function render(values)
  return (page:gsub("%$(%w+)", function(key)
    return tostring(values[key])
  end))
end

return { render = render }
