-- Stores a new job of any kind.
local read, write = import 'redis'
local clock, int = import 'clock'
local spend = import 'batch'
local recall, remember = import 'idempotency'
local jobsKey, uniqueKey, onceKey = import 'keys'
local parseLane, recordStart = import 'encodings'
local makeReady, schedule = import 'waiting'
local holderOf = import 'job'

-- admit returns the id of the job that this one duplicates, or else stores it.
--
-- at is the time that it is due, or '' for now, and delay is added to that. The
-- hashes of its unique and idempotency keys may be '', and keep is how long the
-- second is remembered. body is its record from the fifth field on.
local function admit(id, lane, at, delay, uniqueHash, onceHash, keep, body)
  spend(5, #body)
  local twin = onceHash ~= '' and (read('HGET', uniqueKey, onceHash) or recall(onceKey(onceHash)))
  if twin then
    return twin
  end
  local mark
  if uniqueHash ~= '' then
    twin, mark = holderOf(parseLane(lane), uniqueHash)
  end
  if twin then
    if onceHash ~= '' then
      -- A retry of this call is a duplicate too, even once that job has ended.
      remember(onceKey(onceHash), twin, keep + 0)
    end
    return twin
  end

  -- The tenant's own key comes first, so that damage to it leaves nothing behind.
  local start = (at == '' and clock() or at) + delay
  if start <= clock() then
    makeReady('RPUSH', lane, {id})
  else
    schedule(lane, id, start)
  end
  write('HSET', jobsKey, id, recordStart(at == '' and int(start) or at) .. body)
  if uniqueHash ~= '' then
    write('HSET', uniqueKey, uniqueHash, id .. mark)
  end
  if onceHash ~= '' then
    write('HSET', uniqueKey, onceHash, id)
  end
end

return {admit}
