-- Gives back a cost that was charged at a time, to the counters that still
-- hold that charge.
--
-- Keys   use:<key>, use:<key>:<counter>, ever:<key>
-- Call   the key of the record, cost, time of the charge
-- Reply  nothing
local read, write = import 'redis'
local int = import 'clock'
local batch, spend = import 'batch'
local now, rules, readRules = import 'rules'
local counter, counterOf, rewrite, saveRecord, totalsKey = import 'record'
local divide, refill = import 'arithmetic'
local ruleFor = import 'settle'
local inspect = import 'decide'

-- Each of these takes what an algorithm does, with the time of the charge in place of
-- whether to charge, and returns the counter if it changed.

local function refundWindow(rule, _, cost, at, ends, used)
  local opened = ends and (rule.to and (ends == rule.to and rule.from or ends) or ends - rule.per)
  if opened and at >= opened and at < ends then
    return counter(rule.id, ends, math.max(used - cost, 0))
  end
end

local function refundSliding(rule, key, cost, at, ends, used)
  local log = key .. ':' .. rule.id
  if not ends or at + rule.per <= now then
    return
  end
  spend(used / 20)
  used = math.max(used - write('LREM', log, int(-cost), int(at)), 0)
  local oldest = used > 0 and read('LINDEX', log, int(-used))
  if not oldest then
    write('DEL', log)
    return counter(rule.id, now, 0, 0)
  end
  return counter(rule.id, read('LINDEX', log, '-1') + rule.per, used, oldest + 0)
end

-- Tokens that the bucket may have regained since the charge are not given twice.
-- If the clock has stepped back past the charge, that may be all of them.
local function refundBucket(rule, _, cost, at, ends, rounded, rate)
  if not ends or at > now then
    return
  end
  local regained, part = divide(now - at, rate + 0, 0, rule.per)
  if regained < cost then
    local whole, rest = divide(ends - now, rate + 0, part - rounded, rule.per)
    whole = whole + regained - cost
    local full, by = refill(rate + 0, rule.per, math.max(whole, 0), whole < 0 and 0 or rest)
    return counter(rule.id, now + full, by, rate + 0)
  end
end

local function refundEver(rule, key, cost)
  local used = (read('HGET', totalsKey(key), rule.id) or 0) - cost
  if used > 0 then
    write('HSET', totalsKey(key), rule.id, int(used))
  else
    write('HDEL', totalsKey(key), rule.id)
  end
end

local refunds = {f = refundWindow, c = refundWindow, s = refundSliding, b = refundBucket, e = refundEver}

return batch(function(key, cost, at)
  -- Inspecting meets any damage before the first refund is written.
  local _, _, record = inspect(key, read('GET', key) or '', cost + 0)
  local changed = {}
  for i = 1, #rules do
    local rule = ruleFor(rules[i], record)
    local refund = refunds[rule.letter]
    changed[rule.id] = refund and refund(rule, key, cost + 0, at + 0, counterOf(record, rule.id))
  end
  if next(changed) then
    saveRecord(key, rewrite(record, changed))
  end
end, readRules)
