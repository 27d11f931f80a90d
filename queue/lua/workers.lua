-- Reads up to 1,000 workers whose leases have not ended.
--
-- Call   nothing
-- Reply  for each, its id, the number of its jobs, and its description
local read = import 'redis'
local clock, int = import 'clock'
local batch, spend = import 'batch'
local workersKey, workerKey = import 'keys'
local checkPlace = import 'place'

return batch(function()
  local result = {}
  for _, worker in ipairs(read('ZRANGEBYSCORE', workersKey, '(' .. int(clock()), '+inf', 'LIMIT', '0', '1000')) do
    local about = read('HGET', workerKey(worker), '.about') or ''
    table.insert(result, worker)
    table.insert(result, math.max(read('HLEN', workerKey(worker)) - 2, 0))
    table.insert(result, about)
    spend(3, #about)
  end
  return result
end, checkPlace)
