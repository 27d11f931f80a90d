-- Reads one tenant, or those with the largest backlogs.
--
-- Call   tenant or '', how many
-- Reply  for each, its name, ready, scheduled, running and dead jobs, whether it
--        is paused, its weight and its cap
local read = import 'redis'
local int = import 'clock'
local batch, spend = import 'batch'
local backlogsKey, scheduledKey, deadKey = import 'keys'
local checkPlace = import 'place'
local tenant = import 'tenants'

return batch(function(only, n)
  local names = only ~= '' and {only} or read('ZREVRANGE', backlogsKey, '0', int(n - 1))
  local result = {}
  for _, name in ipairs(names) do
    local t = tenant(name)
    local scheduled, dead = read('ZCARD', scheduledKey(name)), read('ZCARD', deadKey(name))
    for _, value in ipairs({name, t[1] + t[2] + t[3], scheduled, t.running, dead, t.paused or 0, t.weight or 1, t.cap or 0}) do
      result[#result + 1] = value
    end
  end
  spend(6 * #names)
  return result
end, checkPlace)
