local next_id
do
  local last = 0 --[[ private ]]
  function next_id()
    last = last + 1; return last
  end
end
