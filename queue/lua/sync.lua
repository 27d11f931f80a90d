-- A worker's one call: it renews the lease on all that the worker holds, ends
-- finished jobs, takes back those of dead workers, promotes due ones, claims,
-- and spends what time is left on clearing up.
--
-- The worker's random id and the number of this call are the token of the claim.
-- A call that lands after a later one does nothing.
--
-- Call   worker, number, lease, how many to claim, flags, done jobs, other
--        finished jobs, description of the worker or '', how long dead jobs are kept or 0
-- Flags  s takes a suspect, c wants to know what it holds, b is leaving,
--        e asks whether the server can evict jobs
-- Reply  whether more jobs are ready, the wait until the next call is needed
--        (-1 for none), a problem or '', the results that were refused, what it
--        held before this claim, and the id and record of each job claimed
local read, write, shrinkFirst, fail = import 'redis'
local clock, int = import 'clock'
local batch, spend, wake = import 'batch'
local stateKey, turnsKey, dueKey, workersKey, workerKey = import 'keys'
local takePlace = import 'place'
local loaded, standInLine, save = import 'tenants'
local promoteTenant = import 'waiting'
local expireDead = import 'dead'
local finishDone, finishOthers, reap = import 'held'
local claim = import 'claim'
local sweepJobs = import 'cleared'
local report, takeProblem, tolerate, evictionRisk = import 'problems'

local function renewLease(worker, number, lease, about)
  local key = workerKey(worker)
  if (read('HGET', key, '.call') or 0) + 0 >= number + 0 then
    fail('INVALID', 'a later call has landed')
  end
  write('HSET', key, '.call', number)
  if write('ZADD', workersKey, int(clock() + lease), worker) == 1 or about ~= '' then
    -- The padding keeps the hash out of the compact encoding, where access is a scan.
    write('HSET', key, '.about', '64:' .. string.rep(' ', 64) .. about)
  end
end

-- promote makes up to 500 due jobs ready, shared among tenants so that none waits
-- for another's flood. It returns when the next is due, if any, and how many it made.
local function promote()
  local first, promoted = read('ZRANGE', dueKey, '0', '0', 'WITHSCORES')[2], 0
  if first and first + 0 <= clock() then
    local names = read('ZRANGEBYSCORE', dueKey, '-inf', int(clock()), 'LIMIT', '0', '50')
    for _, name in ipairs(names) do
      local n = tolerate(promoteTenant, name, int(500 / #names))
      if not n then
        write('ZADD', dueKey, int(clock() + 10e6), name)
      end
      promoted = promoted + (n or 0)
    end
    first = read('ZRANGE', dueKey, '0', '0', 'WITHSCORES')[2]
  end
  return first and first + 0, promoted
end

local function sync(worker, number, lease, want, flags, done, others, about, keepDead)
  local key, paused = workerKey(worker), read('HGET', stateKey, 'paused')
  renewLease(worker, number, lease, about)
  local policy = string.find(flags, 'e') and evictionRisk()
  if policy then
    report('with maxmemory-policy ' .. policy .. ' the server can evict jobs; set it to noeviction')
  end

  local refused, claimed = {}, {}
  finishDone(key, done, refused)
  finishOthers(key, others, refused)
  local holds = string.find(flags, 'c') and read('HGETALL', key) or {}
  local unreaped = reap()
  local nextDue, promoted = promote()
  local wait = nextDue and math.max(nextDue - clock(), 0) or -1
  local joined = standInLine('RPUSH', loaded)
  if not paused and want ~= '0' then
    claimed = claim(key, number, want + 0, string.find(flags, 's'))
  end
  if unreaped or tolerate(sweepJobs) or keepDead ~= '0' and tolerate(expireDead, keepDead) then
    wait = 0
  end
  if string.find(flags, 'b') and read('HLEN', key) <= 2 then
    write('DEL', key)
    write('ZREM', workersKey, worker)
  end
  -- Counted last, so that it holds back only the batch's other workers.
  spend(50 + 2 * #claimed + (#done + #others) / 16 + 2 * promoted)
  save()
  local more = not paused and read('EXISTS', turnsKey) == 1
  if more and joined then
    wake('work')
  end
  return {more, wait, takeProblem(), refused, holds, claimed}
end

return batch(sync, function()
  shrinkFirst()
  takePlace()
end, function()
  if loaded[1] then
    save() -- what a call that failed has left
  end
end)
