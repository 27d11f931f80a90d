-- Sets or clears a setting of a tenant, or the pause of the whole shard. A paused
-- tenant stays in line until its turn comes, so this takes constant time.
--
-- Call   tenant or '', the setting's name, its value or 0
-- Reply  nothing
local write, shrinkFirst = import 'redis'
local batch, wake = import 'batch'
local stateKey = import 'keys'
local takePlace = import 'place'
local tenant, save = import 'tenants'

local function configure(name, setting, value)
  if name ~= '' then
    local t = tenant(name)
    t[setting], t.credit = value ~= '0' and value + 0 or nil, nil
  elseif value ~= '0' then
    write('HSET', stateKey, setting, value)
  else
    write('HDEL', stateKey, setting)
    wake('work')
  end
end

return batch(configure, function()
  shrinkFirst()
  takePlace()
end, save)
