-- A worker's one call: it renews the lease on all that the worker holds, ends
-- finished jobs, takes back those of dead workers, promotes due ones, claims,
-- and spends what time is left on clearing up.
--
-- The worker's random id and the number of this call are the token of the claim.
-- A call that lands after a later one does nothing.
--
-- Call   worker, number, lease, how many to claim, flags, done jobs, other
--        finished jobs, description of the worker or ''
-- Flags  s takes a suspect, c wants to know what it holds, b is leaving,
--        e asks whether the server can evict jobs
-- Reply  whether more jobs are ready, the wait until the next call is needed
--        (-1 for none), a problem or '', the results that were refused, what it
--        held before this claim, and the id and record of each job claimed

local function sync(worker, number, lease, want, flags, done, others, about)
  shrinkFirst()
  local paused = takePlace()
  local hands = prefix .. 'worker:' .. worker
  if (call('HGET', hands, '.call') or 0) + 0 >= number + 0 then
    fail('INVALID', 'a later call has landed')
  end
  call('HSET', hands, '.call', number)
  if call('ZADD', workers, int(clock() + lease), worker) == 1 or about ~= '' then
    -- Its length keeps the hash out of the compact encoding, where access is a scan.
    call('HSET', hands, '.about', pack({string.rep(' ', 64)}) .. about)
  end
  local policy = string.find(flags, 'e') and evictionRisk()
  if policy then
    problem = 'with maxmemory-policy ' .. policy .. ' the server can evict jobs; set it to noeviction'
  end

  local refused, claimed = {}, {}
  finishDone(hands, done, refused)
  finishOthers(hands, others, refused)
  local holds = string.find(flags, 'c') and call('HGETALL', hands) or {}
  local unreaped = reap()
  local nextDue = promote()
  local wait = unreaped and 0 or nextDue and math.max(nextDue - clock(), 0) or -1
  local joined = standInLine('RPUSH', tenants)
  if not paused and want ~= '0' then
    claimed = claim(hands, number, want + 0, string.find(flags, 's'))
  end
  if attempt(sweep) == 'more' or attempt(expireDead) == 'more' then
    wait = 0
  end
  if string.find(flags, 'b') and call('HLEN', hands) <= 2 then
    call('DEL', hands)
    call('ZREM', workers, worker)
  end
  -- Counted last, so that it holds back only the batch's other workers.
  spend(50 + 2 * #claimed + (#done + #others) / 16 + 2 * math.abs(totals.scheduled or 0))
  flush()
  local more = not paused and call('EXISTS', turns) == 1
  if more and joined then
    wake('work')
  end
  return {more, wait, problem, refused, holds, claimed}
end

return each(function(...)
  problem = ''
  local ok, result = pcall(sync, ...)
  if not ok then
    flush()
    error(result, 0)
  end
  return result
end)
