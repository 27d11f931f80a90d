-- Finds where a job is.
local read, fail, corrupt = import 'redis'
local spend = import 'batch'
local jobsKey, workersKey, clearingKey, allDeadKey, scheduledKey, deadKey, workerKey = import 'keys'
local parseLane, isLane, LANE, scheduledMember, parseDead = import 'encodings'
local tenant = import 'tenants'

-- laneOfCorrupt finds the lane of a job whose record cannot be read. Such a job is
-- dead once a worker has seen it, and the set of dead jobs has its tenant.
local function laneOfCorrupt(id)
  local member = read('ZSCAN', allDeadKey, '0', 'MATCH', id .. ' *', 'COUNT', '5000')[2][1] or corrupt()
  local _, name = parseDead(member)
  return '2' .. name
end

-- locate returns a job's state, its lane, its time or 0, and the hash of the worker
-- that holds it. head is what loadJob returned.
local function locate(id, head)
  if not head and read('HEXISTS', jobsKey, id) == 0 then
    fail('NOTFOUND', 'there is no job ' .. id)
  end
  local lane = head and isLane(head[LANE]) and head[LANE] or laneOfCorrupt(id)
  local name, priority = parseLane(lane)
  local time = read('ZSCORE', deadKey(name), id)
  if time then
    return 'dead', lane, time + 0
  end
  time = read('ZSCORE', scheduledKey(name), scheduledMember(id, priority))
  if time then
    return 'scheduled', lane, time + 0
  end
  for _, worker in ipairs(tenant(name).running > 0 and read('ZRANGE', workersKey, '0', '-1') or {}) do
    spend(1)
    if read('HEXISTS', workerKey(worker), id) == 1 then
      return 'running', lane, 0, workerKey(worker)
    end
  end
  if read('HEXISTS', clearingKey, name) == 1 then
    fail('CONFLICT', "the tenant's jobs are being deleted")
  end
  return 'ready', lane, 0
end

return {locate}
