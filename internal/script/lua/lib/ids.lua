-- Counters that give out ids.
local read, write = import 'redis'

-- raiseIDs makes sure that the counter at key gives out only ids above id.
local function raiseIDs(key, id)
  if (read('GET', key) or 0) + 0 < id + 0 then
    write('SET', key, id)
  end
end

return {raiseIDs}
