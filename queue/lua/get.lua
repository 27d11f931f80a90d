-- Reads one job.
--
-- Call   id
-- Reply  state, id, tenant, time or 0, record
local read = import 'redis'
local batch = import 'batch'
local jobsKey = import 'keys'
local parseLane = import 'encodings'
local checkPlace = import 'place'
local loadJob = import 'job'
local locate = import 'locate'

return batch(function(id)
  local head, record = loadJob(id)
  local state, lane, time = locate(id, head)
  return {state, id, parseLane(lane), time, record or read('HGET', jobsKey, id)}
end, checkPlace)
