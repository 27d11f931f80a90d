-- Gives back a cost that was charged at a time, to the counters that still
-- hold that charge.
--
-- Keys   use:<key>, use:<key>:<counter>, ever:<key>
-- Call   the name of the record, plan, time of the charge
-- Reply  nothing

local refunds = {}

function refunds.f(rule, _, cost, at, ends, used)
  local opened = ends and (rule.to and (ends == rule.to and rule.from or ends) or ends - rule.per)
  if opened and at >= opened and at < ends then
    return format(rule.text, ends, math.max(used - cost, 0))
  end
end

refunds.c = refunds.f

function refunds.s(rule, name, cost, at, ends, used)
  local log = name .. ':' .. rule.id
  if not ends or at + rule.per <= now then
    return
  end
  spend(used / 20)
  used = math.max(used - call('LREM', log, int(-cost), int(at)), 0)
  local oldest = used > 0 and call('LINDEX', log, int(-used))
  if not oldest then
    call('DEL', log)
    return format(rule.text, now, 0, 0)
  end
  return format(rule.text, call('LINDEX', log, '-1') + rule.per, used, oldest + 0)
end

-- Tokens that the bucket may have regained since the charge are not given twice.
-- If the clock has stepped back past the charge, that may be all of them.
function refunds.b(rule, _, cost, at, ends, rounded, rate)
  if not ends or at > now then
    return
  end
  local regained, part = divide(now - at, rate + 0, 0, rule.per)
  if regained < cost then
    local whole, rest = divide(ends - now, rate + 0, part - rounded, rule.per)
    whole = whole + regained - cost
    local full, by = refill(rate + 0, rule.per, math.max(whole, 0), whole < 0 and 0 or rest)
    return format(rule.text, now + full, by, rate + 0)
  end
end

function refunds.e(rule, name, cost)
  local used = (call('HGET', totalsOf(name), rule.id) or 0) - cost
  if used > 0 then
    call('HSET', totalsOf(name), rule.id, int(used))
  else
    call('HDEL', totalsOf(name), rule.id)
  end
end

function refunds.u()
end

return each(function(name, text, at)
  local plan, changed = plans[text] or parse(text), {}
  local record = settle(plan, name, call('GET', name) or '')
  decide(plan, name, record, false)
  for i = 1, #plan do
    local rule = ruleFor(plan[i], record)
    local refund = refunds[rule.letter]
    changed[rule.id] = refund(rule, name, plan.cost, at + 0, counterOf(record, rule.id .. rule.read))
  end
  if next(changed) then
    local rewritten, micros = rewrite(record, changed)
    call('SET', name, rewritten, 'PX', ttl(micros))
  end
end)
