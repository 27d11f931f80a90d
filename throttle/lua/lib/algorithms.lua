-- The algorithms. Each takes a rule, a record's key, a cost, whether to charge it, and
-- the deadline and numbers of the key's counter, which are nil once it has ended.
-- It returns what remains, the wait until the cost fits (0 if it does), and the
-- time until the counter is clear. If the counter changed, its new text follows.
local read, write, variadic = import 'redis'
local int, ttl = import 'clock'
local spend = import 'batch'
local now = import 'rules'
local counter, totalsKey = import 'record'
local divide, refill = import 'arithmetic'

-- GCRA. Counter: when the bucket is full again, how far that was rounded, and
-- the rate that it assumes. Only a charge changes the rate, so that asking under
-- a slower policy costs nothing.
local function tokenBucket(rule, _, cost, charge, ends, rounded, rate)
  -- The bucket lacks whole + part / per tokens.
  local whole, part = 0, 0
  if ends then
    whole, part = divide(ends - now, rate + 0, -rounded, rule.per)
  end
  local remaining = rule.limit - whole - (part > 0 and 1 or 0)
  if remaining < 0 then
    remaining = 0
  end
  if cost > remaining then
    local wait = refill(rate + 0, rule.per, whole + cost - rule.limit, part)
    return remaining, wait, ends - now
  elseif not charge then
    return remaining, 0, (ends or now) - now
  end
  local full, by = refill(rule.rate, rule.per, whole + cost, part)
  return remaining - cost, 0, full, counter(rule.id, now + full, by, rule.rate)
end

-- Counter: deadline, used. A calendar quota is a window whose end Go works out.
local function fixedWindow(rule, _, cost, charge, ends, used)
  used = used and used + 0 or 0
  local remaining = used < rule.limit and rule.limit - used or 0
  if cost > remaining then
    return remaining, ends - now, ends - now
  elseif not charge then
    return remaining, 0, (ends or now) - now
  end
  ends = ends or rule.latest
  return remaining - cost, 0, ends - now, counter(rule.id, ends, used + cost)
end

-- newestUse returns the time of the nth newest use in a sliding window's list.
local function newestUse(log, n)
  spend(3)
  return (read('LINDEX', log, int(-n)) or 0) + 0
end

-- liveUses returns how many of the newest uses are still in the window, and the time
-- of the oldest. Few leave between two calls, so the search starts at the old end.
local function liveUses(log, used, per)
  local live, gone, stride, oldest = 0, used, 1, 0
  while gone - live > 1 do
    local n = math.max(gone - stride, math.ceil((live + gone) / 2))
    local time = newestUse(log, n)
    if time + per > now then
      live, oldest = n, time
    else
      gone, stride = n, stride * 2
    end
  end
  return live, oldest
end

-- Counter: deadline, used, time of the oldest use. A list beside it has the
-- time of each use. It is read from its end, so what lies before the uses that
-- the counter knows of does no harm.
local function slidingWindow(rule, key, cost, charge, ends, used, oldest)
  local log = key .. ':' .. rule.id
  used, oldest = (used or 0) + 0, (oldest or 0) + 0
  local someHaveLeft = oldest + rule.per <= now
  if someHaveLeft then
    used, oldest = liveUses(log, used, rule.per)
  end
  local remaining = math.max(rule.limit - used, 0)
  if cost > remaining then
    local n = rule.limit - cost + 1
    local wait = (n == used and oldest or newestUse(log, n)) + rule.per - now
    return remaining, wait > 0 and wait or ends - now, ends - now
  elseif not charge then
    return remaining, 0, used > 0 and ends - now or 0
  end
  local time, uses = int(now), {}
  for i = 1, cost do
    uses[i] = time
  end
  spend(5 + cost / 4)
  variadic(write, 'RPUSH', log, uses)
  if someHaveLeft then
    write('LTRIM', log, int(-used - cost), '-1')
  end
  write('PEXPIRE', log, ttl(rule.per))
  return remaining - cost, 0, rule.per, counter(rule.id, rule.latest, used + cost, used > 0 and oldest or now)
end

-- It has no counter in the record. A wait of -1 is endless.
local function ever(rule, key, cost, charge)
  local used = (read('HGET', totalsKey(key), rule.id) or 0) + 0
  local fits = cost <= math.max(rule.limit - used, 0)
  if fits and charge then
    used = write('HINCRBY', totalsKey(key), rule.id, int(cost))
  end
  return math.max(rule.limit - used, 0), fits and 0 or -1, used > 0 and -1 or 0
end

local function unlimited()
  return 0, 0, 0
end

local algorithms = {b = tokenBucket, f = fixedWindow, c = fixedWindow, s = slidingWindow, e = ever, u = unlimited}

return {tokenBucket, fixedWindow, algorithms}
