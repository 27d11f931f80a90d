-- Sets aside all of a tenant's waiting and dead jobs in one step. sweep.lua deletes
-- them later.
--
-- Call   tenant, a random mark
-- Reply  how many jobs there were; then, if the tenant has running jobs, the workers
local read, write, shrinkFirst = import 'redis'
local batch, spend = import 'batch'
local dueKey, workersKey, readyKey, scheduledKey, deadKey = import 'keys'
local takePlace = import 'place'
local tally, tenant, save = import 'tenants'
local spendOnLine = import 'waiting'
local setAside = import 'cleared'

local function clear(name, mark)
  local t, scheduled = tenant(name), read('ZCARD', scheduledKey(name))
  local total = t[1] + t[2] + t[3] + scheduled + read('ZCARD', deadKey(name))
  for priority = 1, 3 do
    setAside(readyKey(name, priority), 'ready', name, mark, priority)
    t[priority] = 0
  end
  setAside(scheduledKey(name), 'scheduled', name, mark, '')
  setAside(deadKey(name), 'dead', name, mark, '')
  write('ZREM', dueKey, name)
  tally('scheduled', -scheduled)
  spend(20)
  spendOnLine(t)
  return {total, t.running > 0 and read('ZRANGE', workersKey, '0', '-1') or {}}
end

return batch(clear, function()
  shrinkFirst()
  takePlace()
end, save)
