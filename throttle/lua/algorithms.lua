-- The algorithms. Each takes a rule, a record's name, a cost, whether to charge it,
-- and the numbers of the key's counter, which are nil past its deadline.
-- It returns what remains, the wait until the cost fits (0 if it does), and the
-- time until the counter is clear. If the counter changed, its new text follows.

local now = clock()
local format = string.format

-- Counter: deadline, used. A calendar quota is a window whose end Go works out.
local function fixedWindow(rule, _, cost, charge, ends, used)
  used = used and used + 0 or 0
  local remaining = used < rule.limit and rule.limit - used or 0
  if cost > remaining then
    return remaining, ends - now, ends - now
  elseif not charge then
    return remaining, 0, (ends or now) - now
  end
  ends = ends or rule.to or now + rule.per
  return remaining - cost, 0, ends - now, format(rule.text, ends, used + cost)
end

-- Counter: deadline, used, time of the oldest use. A list beside it has the
-- time of each use. It is read from its end, so what lies before the uses that
-- the counter knows of does no harm.
local function slidingWindow(rule, name, cost, charge, ends, used, oldest)
  local log = name .. ':' .. rule.id
  local function newest(n)
    spend(3)
    return (call('LINDEX', log, int(-n)) or 0) + 0
  end
  used, oldest = (used or 0) + 0, (oldest or 0) + 0
  local trim = oldest + rule.per <= now
  if trim and used > 0 then
    -- Few uses leave between two calls, so the search starts at the old end.
    local live, gone, stride = 0, used, 1
    while gone - live > 1 do
      local n = math.max(gone - stride, math.ceil((live + gone) / 2))
      local time = newest(n)
      if time + rule.per > now then
        live, oldest = n, time
      else
        gone, stride = n, stride * 2
      end
    end
    used = live
  end
  local remaining = math.max(rule.limit - used, 0)
  if cost > remaining then
    local n = rule.limit - cost + 1
    local wait = (n == used and oldest or newest(n)) + rule.per - now
    return remaining, wait > 0 and wait or ends - now, ends - now
  elseif not charge then
    return remaining, 0, used > 0 and ends - now or 0
  end
  ends = now + rule.per
  local time, uses = int(now), {}
  for i = 1, cost do
    uses[i] = time
  end
  spend(5 + cost / 4)
  variadic('RPUSH', log, uses)
  if trim then
    call('LTRIM', log, int(-used - cost), '-1')
  end
  call('PEXPIRE', log, ttl(ends - now))
  return remaining - cost, 0, ends - now, format(rule.text, ends, used + cost, used > 0 and oldest or now)
end

-- divide returns the quotient and the remainder of (a * b + c) / d. They are
-- exact even where the product is too large for a Lua number.
local function divide(a, b, c, d)
  local sum = a * b + c
  if sum < 2 ^ 52 then
    local rest = sum % d
    return (sum - rest) / d, rest
  end
  local quotient, rest = divide(0, 0, c, d)
  local q, r = divide(0, 0, b, d)
  while a > 0 do
    if a % 2 == 1 then
      quotient, rest = quotient + q, rest + r
      if rest >= d then
        quotient, rest = quotient + 1, rest - d
      end
    end
    a, q, r = math.floor(a / 2), q * 2, r * 2
    if r >= d then
      q, r = q + 1, r - d
    end
  end
  return quotient, rest
end

-- refill returns the microseconds in which whole + part / per tokens come back,
-- rounded up, and how far it rounded, in units of 1 / rate.
local function refill(rate, per, whole, part)
  local micros, rest = divide(whole, per, part, rate)
  if micros > 2 ^ 52 then
    return 2 ^ 52, 0
  elseif rest > 0 then
    return micros + 1, rate - rest
  end
  return micros, 0
end

-- GCRA. Counter: when the bucket is full again, how far that was rounded, and
-- the rate that it assumes. Only a charge changes the rate, so that asking under
-- a slower policy costs nothing.
local function tokenBucket(rule, _, cost, charge, ends, rounded, rate)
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
  return remaining - cost, 0, full, format(rule.text, now + full, by, rule.rate)
end

local function totalsOf(name)
  return prefix .. 'ever:' .. string.sub(name, #prefix + #'use:' + 1)
end

-- A count for all time is kept apart from the record, which expires. A wait of
-- -1 is endless.
local function ever(rule, name, cost, charge)
  local used = (call('HGET', totalsOf(name), rule.id) or 0) + 0
  local fits = cost <= math.max(rule.limit - used, 0)
  if fits and charge then
    used = call('HINCRBY', totalsOf(name), rule.id, int(cost))
  end
  return math.max(rule.limit - used, 0), fits and 0 or -1, used > 0 and -1 or 0
end

-- algorithm returns a function, and how to read and print its counter's numbers.
local function algorithm(letter)
  if letter == 'f' or letter == 'c' then
    return fixedWindow, ' (%d+) (%d+);', ' %d %d;'
  elseif letter == 'e' then
    return ever, ';', ''
  elseif letter == 'u' then
    return function() return 0, 0, 0 end, ';', ''
  end
  return letter == 'b' and tokenBucket or slidingWindow, ' (%d+) (%d+) (%d+);', ' %d %d %d;'
end
