-- A key's record is a string of counters, such as "f60000000 1767614460000000 3;".
-- Each has an id, a deadline and the numbers of its algorithm. The id is the
-- algorithm and the period but not the limit, so usage survives a new limit.
-- A block is a counter with the id x and only a deadline.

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
      step = step,
      read = read,
      alone = '^' .. id .. read .. '$',
      text = id .. print,
      per = per + 0,
      limit = limit + 0,
      rate = rate + 0,
    }
    if from ~= '' then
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

-- decide charges all of a plan's rules or none. It returns what remains, the
-- wait and the reset of each, then the wait for a block; and the changed counters.
local function decide(plan, name, record, charge)
  if plan.outdated then
    fail('PERIOD', '')
  end
  spend(10 * #plan)
  local standing, changed = {}, {}
  local function pass(charging)
    local fits = true
    for i = 1, #plan do
      local rule = plan[i]
      local remaining, wait, reset, counter = rule.step(rule, name, plan.cost, charging, counterOf(record, rule.id .. rule.read))
      standing[3 * i - 2], standing[3 * i - 1], standing[3 * i] = remaining, wait, reset
      changed[rule.id] = counter or nil
      fits = fits and wait == 0
    end
    return fits
  end
  rewrite(record, changed)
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
