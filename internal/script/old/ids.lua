-- raiseIDs makes sure that the counter at key gives out only ids above id.
local function raiseIDs(key, id)
  if (call('GET', key) or 0) + 0 < id + 0 then
    call('SET', key, id)
  end
end

