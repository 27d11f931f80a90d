-- A counter can end later than any that its rule would write now: another policy
-- wrote it, or the clock has stepped back. Settling brings it within the rule's
-- reach. It is stored at once, even by a call that charges nothing, as the wait
-- would otherwise start again at every call.
--
-- Each settler takes a rule, a record's key, a table for the changed counters,
-- and the deadline and numbers of a counter that ends after rule.latest.
local read, write, variadic = import 'redis'
local int, ttl = import 'clock'
local spend = import 'batch'
local now, rules = import 'rules'
local counter, counterOf, rewrite, saveRecord = import 'record'
local divide, refill = import 'arithmetic'

-- privateRule returns a bucket's rule on a counter that no other limit or rate shares.
-- Its marker is a counter with only a deadline.
local function privateRule(rule)
  local id = string.format('%sl%dn%d', rule.id, rule.limit, rule.rate)
  return {id = id, marker = id .. 'm', letter = 'b', limit = rule.limit, per = rule.per, rate = rule.rate, latest = rule.latest}
end

-- ruleFor returns rule, or its private form while the record has that.
local function ruleFor(rule, record)
  if rule.letter == 'b' and string.find(record, rule.id .. 'l', 1, true) then
    local private = privateRule(rule)
    if counterOf(record, private.marker) or counterOf(record, private.id) then
      return private
    end
  end
  return rule
end

-- The window keeps what it has used, so a step back grants nothing.
local function settleWindow(rule, _, changed, _, used)
  changed[rule.id] = counter(rule.id, rule.latest, used + 0)
end

-- After a small step back across midnight, the counter is the next period's, and
-- ending it with this one would grant that quota twice. So it may run for as long
-- as the longest period. Only one from further ahead counts as this period's.
local function settleCalendar(rule, _, changed, ends, used)
  local hour = 3600e6
  local days = rule.to - rule.from > 48 * hour and 31 or 1
  local longest = (24 * days + 1) * hour
  local excess = ends - now - longest
  if excess > hour then
    changed[rule.id] = counter(rule.id, rule.to, used + 0)
  elseif excess > 0 then
    changed[rule.id] = counter(rule.id, math.max(now + longest, rule.to), used + 0)
  end
end

-- Uses from the future count as made now.
local function settleSliding(rule, key, changed, _, used, oldest)
  local log = key .. ':' .. rule.id
  local uses = read('LRANGE', log, int(-used), '-1')
  local time = int(now)
  for i = 1, #uses do
    if uses[i] + 0 > now then
      uses[i] = time
    end
  end
  spend(5 + #uses)
  variadic(write, 'RPUSH', log, uses)
  write('LTRIM', log, int(-used), '-1')
  write('PEXPIRE', log, ttl(rule.per))
  changed[rule.id] = counter(rule.id, rule.latest, used + 0, math.min(oldest + 0, now))
end

-- A debt that fits in the bucket refills at this rule's rate from now on.
-- A larger one leaves the bucket empty. It is not forgiven, or a key could clear
-- a large bucket's debt by asking under a small one. The rule moves to a counter
-- of its own instead, and a marker keeps it there while the debt lasts.
local function settleBucket(rule, _, changed, ends, rounded, rate)
  local whole, part = divide(ends - now, rate + 0, -rounded, rule.per)
  local fits = whole < rule.limit or (whole == rule.limit and part == 0)
  if not fits then
    whole, part = rule.limit, 0
    if not rule.marker then
      rule = privateRule(rule)
      changed[rule.marker] = counter(rule.marker, ends)
    end
  end
  local full, by = refill(rule.rate, rule.per, whole, part)
  changed[rule.id] = counter(rule.id, now + full, by, rule.rate)
end

local settlers = {f = settleWindow, c = settleCalendar, s = settleSliding, b = settleBucket}

-- settle checks a record, and returns it settled and stored.
local function settle(key, record)
  local changed = {}
  -- This fails on a corrupt record, before anything is written.
  rewrite(record, changed)
  for i = 1, #rules do
    local rule = ruleFor(rules[i], record)
    local ends, a, b = counterOf(record, rule.id)
    if ends and ends > rule.latest then
      settlers[rule.letter](rule, key, changed, ends, a, b)
    end
  end
  return next(changed) and saveRecord(key, rewrite(record, changed)) or record
end

return {ruleFor, settle}
