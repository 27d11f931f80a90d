-- Jobs that a worker holds, and the ways in which they leave it.
local read, write, variadic = import 'redis'
local clock, int = import 'clock'
local spend, wake = import 'batch'
local split = import 'packed'
local jobsKey, workersKey, workerKey = import 'keys'
local LOST, USED, ERROR, HOLDS, isJobField, heldValue, parseHeld = import 'encodings'
local tally, tenant = import 'tenants'
local makeReady, schedule = import 'waiting'
local loadJob, storeJob, releaseKeys, discard = import 'job'
local markDead = import 'dead'
local tolerate = import 'problems'

-- cancelRunning marks a job in a worker's hash. It counts as running until its
-- handler returns, and then goes nowhere, but it frees its keys at once.
local function cancelRunning(key, id, held)
  local head = loadJob(id)
  releaseKeys(id, head and head[HOLDS] or '')
  write('HSET', key, id, heldValue(held.claim or '0', held.lane, true))
  wake('cancel')
end

local function stopRunning(held)
  local t = tenant(held.name)
  t.running = t.running > 0 and t.running - 1 or 0
  tally('running', -1)
end

-- finishDone ends the jobs in lines of "<id> <claim> <its keys>". A job that the
-- worker no longer holds under that claim goes to refused.
local function finishDone(key, lines, refused)
  local ids, claims, holds, n = {}, {}, {}, 0
  for id, claim, itsKeys in string.gmatch(lines, '(%S+) (%d+) (%S*)\n') do
    n = n + 1
    ids[n], claims[n], holds[n] = id, claim, itsKeys
  end
  local found, done = variadic(read, 'HMGET', key, ids), {}
  for i = 1, n do
    local held = found[i] and parseHeld(found[i])
    if held and held.claim == claims[i] then
      done[#done + 1] = ids[i]
      stopRunning(held)
      if holds[i] ~= '' then
        releaseKeys(ids[i], holds[i])
      end
    else
      refused[#refused + 1] = ids[i] .. claims[i]
    end
  end
  variadic(write, 'HDEL', key, done)
  variadic(write, 'HDEL', jobsKey, done)
  tally('done', #done)
end

-- putBack sends a job that was running to the front of its lane ('back', or 'lost'
-- with its worker), to wait ('later', or 'retry' after a failure), or to 'dead'.
local function putBack(key, id, held, outcome, delay, used, message)
  write('HDEL', key, id)
  stopRunning(held)
  if held.cancelled then
    discard(id)
    return
  end
  local head, record
  if outcome ~= 'back' and outcome ~= 'later' then
    head, record = loadJob(id)
  end
  if head and outcome == 'lost' then
    head[LOST] = int(math.min(head[LOST] + 1, 9))
    storeJob(id, head, record)
  elseif head then
    head[USED], head[ERROR] = used, message
    storeJob(id, head, record)
    tally('failed', 1)
  end
  local placed = false
  if outcome == 'back' or outcome == 'lost' then
    placed = tolerate(makeReady, 'LPUSH', held.lane, {id})
  elseif outcome ~= 'dead' then
    placed = tolerate(schedule, held.lane, id, clock() + delay)
  end
  if not placed then
    tolerate(markDead, held.lane, id, head or loadJob(id))
  end
end

-- finishOthers takes packed results, each packed: id, claim, outcome, delay,
-- attempts used and error.
local function finishOthers(key, packed, refused)
  local results = split(packed)
  -- Backwards, so that jobs handed to the front keep their order.
  for i = #results, 1, -1 do
    local id, claim, outcome, delay, used, message = unpack(split(results[i]))
    local found = read('HGET', key, id)
    local held = found and parseHeld(found)
    local isHeld = held and held.claim == claim
    if isHeld then
      putBack(key, id, held, outcome, delay, used, message)
    end
    if not isHeld or held.cancelled then
      refused[#refused + 1] = id .. claim
    end
  end
end

-- reap takes back the jobs of workers whose leases have ended, as far as the
-- budget goes, and says whether some are left.
local function reap()
  local lapsed = read('ZRANGEBYSCORE', workersKey, '-inf', int(clock()), 'LIMIT', '0', '20')
  for _, worker in ipairs(lapsed) do
    local key = workerKey(worker)
    local fields = tolerate(read, 'HKEYS', key) or {}
    table.sort(fields)
    for i = #fields, 1, -1 do
      if isJobField(fields[i]) then
        putBack(key, fields[i], parseHeld(read('HGET', key, fields[i])), 'lost')
        if not spend(10) then
          return true
        end
      end
    end
    write('DEL', key)
    write('ZREM', workersKey, worker)
  end
  return #lapsed == 20
end

return {cancelRunning, finishDone, finishOthers, reap}
