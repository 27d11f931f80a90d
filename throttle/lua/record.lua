-- A key's record is a string of counters, such as "f60000000 1767614460000000 3;".
-- Each has an id, a deadline and the numbers of its algorithm. The id is the
-- algorithm and the period but not the limit, so usage survives a new limit.
-- A block is a counter with the id x and only a deadline. So is the marker
-- of a private counter, which settle.lua explains.

local match = string.match
local plans = {}

-- parse reads a cost and the rules that it must pass. Each is "<id>,<limit>,<rate>",
-- or for a calendar quota "<id>,<limit>,<end>,<start>".
local function parse(text)
  local _, at, cost = string.find(text, '^(%d+)')
  local plan, n = {false, cost = cost + 0, simple = false}, 0
  while at < #text do
    local _, to, id, letter, per, limit, rate, from = string.find(text, '^ ((%a)(%d+)%w*),(%d+),(%d+),?(%d*)', at + 1)
    local step, read, print = algorithm(letter)
    at, n = to, n + 1
    plan[n] = {
      id = id,
      letter = letter,
      step = step,
      read = read,
      alone = '^' .. id .. read .. '$',
      text = id .. print,
      per = per + 0,
      limit = limit + 0,
      rate = rate + 0,
      -- The latest deadline that this rule could write now.
      latest = now + per,
    }
    if letter == 'b' then
      plan[n].latest = now + refill(rate + 0, per + 0, limit + 0, 0)
    elseif from ~= '' then
      plan[n].latest = rate + 0
      plan[n].from, plan[n].to = from + 0, rate + 0
      plan.outdated = plan.outdated or now < from + 0 or now >= rate + 0
    end
  end
  plan.simple = n == 1 and plan.cost > 0 and not plan.outdated
  plans[text] = plan
  return plan
end

-- counterOf returns the numbers of a counter whose deadline has not passed.
local function counterOf(record, pattern)
  local ends, a, b = match(record, pattern)
  if ends and ends + 0 > now then
    return ends + 0, a, b
  end
end

-- privateRule returns a bucket's rule on a counter that no other limit or rate shares.
local function privateRule(rule)
  local private = {private = true}
  for field, value in pairs(rule) do
    private[field] = value
  end
  private.id = format('%sl%dn%d', rule.id, rule.limit, rule.rate)
  private.text = private.id .. string.sub(rule.text, #rule.id + 1)
  private.marker = private.id .. 'm'
  return private
end

-- ruleFor returns rule, or its private form while the record has that.
local function ruleFor(rule, record)
  if rule.letter == 'b' and string.find(record, rule.id .. 'l', 1, true) then
    local private = privateRule(rule)
    if counterOf(record, private.marker .. ' (%d+);') or counterOf(record, private.id .. private.read) then
      return private
    end
  end
  return rule
end

-- rewrite returns record with the changed counters, by id, and without the
-- expired ones, and the time until the last deadline.
local function rewrite(record, changed)
  local kept, last, size = '', now, 0
  for counter, id, ends in string.gmatch(record, '((%w+) (%d+)[ %d]*;)') do
    size = size + #counter
    if not changed[id] and ends + 0 > now then
      kept, last = kept .. counter, math.max(last, ends + 0)
    end
  end
  if size ~= #record then
    error('corrupt record', 0)
  end
  for _, counter in pairs(changed) do
    kept, last = kept .. counter, math.max(last, match(counter, ' (%d+)') + 0)
  end
  return kept, last - now
end

-- decide charges all of a plan's rules or none, on a settled record. It returns
-- what remains, the wait and the reset of each, then the wait for a block; and
-- the changed counters.
local function decide(plan, name, record, charge)
  spend(10 * #plan)
  local standing, changed = {}, {}
  local function pass(charging)
    local fits = true
    for i = 1, #plan do
      local rule = ruleFor(plan[i], record)
      local remaining, wait, reset, counter = rule.step(rule, name, plan.cost, charging, counterOf(record, rule.id .. rule.read))
      standing[3 * i - 2], standing[3 * i - 1], standing[3 * i] = remaining, wait, reset
      changed[rule.id] = counter or nil
      fits = fits and wait == 0
    end
    return fits
  end
  local blocked = (counterOf(record, 'x (%d+);') or now) - now
  if pass(false) and blocked == 0 and charge and plan.cost > 0 then
    pass(true)
  end
  standing[3 * #plan + 1] = blocked
  return standing, changed
end

-- timedKeys returns the record's name and those of its sliding windows' lists.
local function timedKeys(name, record)
  local names = {name}
  for id in string.gmatch(';' .. record, ';(s%w+)') do
    names[#names + 1] = name .. ':' .. id
  end
  return names
end
