-- A counter can end later than any that its rule would write now: another policy
-- wrote it, or the clock has stepped back. Settling brings it within the rule's
-- reach. It is stored at once, even by a call that charges nothing, as the wait
-- would otherwise start again at every call.
--
-- Each function takes a rule, a record's name, a table for the changed counters,
-- and the numbers of a counter that ends after rule.latest.

local settlers = {}

-- The window keeps what it has used, so a step back grants nothing.
function settlers.f(rule, _, changed, _, used)
  changed[rule.id] = format(rule.text, rule.latest, used + 0)
end

-- After a small step back across midnight, the counter is the next period's, and
-- ending it with this one would grant that quota twice. So it may run for as long
-- as the longest period. Only one from further ahead counts as this period's.
function settlers.c(rule, _, changed, ends, used)
  local hour = 3600e6
  local days = rule.to - rule.from > 48 * hour and 31 or 1
  local longest = (24 * days + 1) * hour
  local excess = ends - now - longest
  if excess > hour then
    changed[rule.id] = format(rule.text, rule.to, used + 0)
  elseif excess > 0 then
    changed[rule.id] = format(rule.text, math.max(now + longest, rule.to), used + 0)
  end
end

-- Uses from the future count as made now.
function settlers.s(rule, name, changed, _, used, oldest)
  local log = name .. ':' .. rule.id
  local uses = call('LRANGE', log, int(-used), '-1')
  local time = int(now)
  for i = 1, #uses do
    if uses[i] + 0 > now then
      uses[i] = time
    end
  end
  spend(5 + #uses)
  variadic('RPUSH', log, uses)
  call('LTRIM', log, int(-used), '-1')
  call('PEXPIRE', log, ttl(rule.per))
  changed[rule.id] = format(rule.text, rule.latest, used + 0, math.min(oldest + 0, now))
end

-- A debt that fits in the bucket refills at this rule's rate from now on.
-- A larger one leaves the bucket empty. It is not forgiven, or a key could clear
-- a large bucket's debt by asking under a small one. The rule moves to a counter
-- of its own instead, and a marker keeps it there while the debt lasts.
function settlers.b(rule, _, changed, ends, rounded, rate)
  local whole, part = divide(ends - now, rate + 0, -rounded, rule.per)
  local fits = whole < rule.limit or (whole == rule.limit and part == 0)
  if not fits then
    whole, part = rule.limit, 0
    if not rule.private then
      rule = privateRule(rule)
      changed[rule.marker] = format('%s %d;', rule.marker, ends)
    end
  end
  local full, by = refill(rule.rate, rule.per, whole, part)
  changed[rule.id] = format(rule.text, now + full, by, rule.rate)
end

-- settle checks a plan and a record, and returns the record, settled and stored.
local function settle(plan, name, record)
  if plan.outdated then
    fail('PERIOD', '')
  end
  local changed = {}
  -- This fails on a corrupt record, before anything is written.
  rewrite(record, changed)
  for i = 1, #plan do
    local rule = ruleFor(plan[i], record)
    local ends, a, b = counterOf(record, rule.id .. rule.read)
    if ends and ends > rule.latest then
      settlers[rule.letter](rule, name, changed, ends, a, b)
    end
  end
  if not next(changed) then
    return record
  end
  local settled, micros = rewrite(record, changed)
  call('SET', name, settled, 'PX', ttl(micros))
  return settled
end
