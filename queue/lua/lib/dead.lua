-- Dead jobs. Each is in its tenant's set, and in that of all.
local read, write = import 'redis'
local clock, int = import 'clock'
local spend = import 'batch'
local jobsKey, uniqueKey, allDeadKey, deadKey = import 'keys'
local parseLane, isLane, LOST, USED, EXPIRY, LANE, HOLDS, parseHolds, deadMember, parseDead = import 'encodings'
local makeReady = import 'waiting'
local loadJob, storeJob, holderOf, releaseKeys = import 'job'

local function markDead(lane, id, head)
  local name = parseLane(lane)
  releaseKeys(id, head and head[HOLDS] or '')
  write('ZADD', allDeadKey, int(clock()), deadMember(id, name))
  write('ZADD', deadKey(name), int(clock()), id)
end

local function unmarkDead(id, name)
  write('ZREM', allDeadKey, deadMember(id, name))
  write('ZREM', deadKey(name), id)
end

-- deleteDead returns the work that it took. Freeing a large record takes time too.
local function deleteDead(id, name)
  local work = 6 + read('HSTRLEN', jobsKey, id) / 8192
  unmarkDead(id, name)
  write('HDEL', jobsKey, id)
  spend(work)
  return work
end

-- retryDead makes a dead job ready, with all its attempts and no expiry. If it
-- cannot, it returns the reason.
local function retryDead(id, name)
  local head, record = loadJob(id)
  if not head or not isLane(head[LANE]) then
    return 'the record is corrupt'
  elseif not read('ZSCORE', deadKey(name), id) then
    return 'the job is being deleted'
  end
  local uniqueHash, holder, mark = parseHolds(head[HOLDS]) or '', nil, nil
  if uniqueHash ~= '' then
    holder, mark = holderOf(name, uniqueHash)
  end
  if holder then
    return 'job ' .. holder .. ' has its unique key now'
  end
  makeReady('RPUSH', head[LANE], {id})
  head[LOST], head[USED], head[EXPIRY] = '0', '0', '0'
  storeJob(id, head, record)
  unmarkDead(id, name)
  if uniqueHash ~= '' then
    write('HSET', uniqueKey, uniqueHash, id .. mark)
  end
  spend(25, #record)
end

-- actOnDead does 'retry' or 'delete'. If it cannot, it returns the reason.
local function actOnDead(action, id, name)
  if action == 'retry' then
    return retryDead(id, name)
  end
  deleteDead(id, name)
end

-- expireDead deletes jobs that have been dead for so long, and says whether some are
-- left. It has a budget of its own, so that it keeps up with a busy worker.
local function expireDead(keep)
  local old, work = read('ZRANGEBYSCORE', allDeadKey, '-inf', int(clock() - keep), 'LIMIT', '0', '200'), 0
  for _, member in ipairs(old) do
    work = work + deleteDead(parseDead(member))
    if work >= 2000 then
      return true
    end
  end
  return #old == 200
end

return {markDead, deleteDead, actOnDead, expireDead}
