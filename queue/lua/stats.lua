-- Reads a shard's counters.
--
-- Call   nothing
-- Reply  ready, scheduled, running, done, failed, paused, dead, a risky eviction
--        policy or '', then done and failed for each of the last 60 minutes
local read = import 'redis'
local clock = import 'clock'
local batch = import 'batch'
local stateKey, allDeadKey, minuteKey = import 'keys'
local checkPlace = import 'place'
local evictionRisk = import 'problems'

return batch(function()
  local result = read('HMGET', stateKey, 'ready', 'scheduled', 'running', 'done', 'failed', 'paused')
  for i = 1, 6 do
    result[i] = result[i] or 0
  end
  result[7], result[8] = read('ZCARD', allDeadKey), evictionRisk() or ''
  for ago = 59, 0, -1 do
    local minute = read('HMGET', minuteKey(clock() - ago * 60e6), 'done', 'failed')
    result[#result + 1] = minute[1] or 0
    result[#result + 1] = minute[2] or 0
  end
  return result
end, checkPlace)
