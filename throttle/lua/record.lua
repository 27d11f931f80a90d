-- A key's record is a string of counters, such as "f60000000 1767614460000000 3;".
-- Each has an id, a deadline and the numbers of its algorithm. The id is the
-- algorithm and the period but not the limit, so usage survives a new limit.

local match = string.match
local plans = {}

-- parse reads a cost and the rules that it must pass.
local function parse(text)
  local _, at, cost = string.find(text, '^(%d+)')
  local plan, n = {false, cost = cost + 0, simple = false}, 0
  while at < #text do
    local _, to, id, letter, per, limit, rate = string.find(text, '^ ((%a)(%d+)%w*),(%d+),(%d+)', at + 1)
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
  end
  plan.simple = n == 1 and plan.cost > 0
  plans[text] = plan
  return plan
end

-- apply runs one rule on its counter in record.
local function apply(rule, name, record, cost, charge)
  local ends, a, b = match(record, rule.id .. rule.read)
  ends = ends and ends + 0
  if ends and ends > now then
    return rule.step(rule, name, cost, charge, ends, a, b)
  end
  return rule.step(rule, name, cost, charge)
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
-- wait and the reset of each, and the changed counters.
local function decide(plan, name, record, charge)
  local standing, changed = {}, {}
  local function pass(charging)
    local fits = true
    for i = 1, #plan do
      local remaining, wait, reset, counter = apply(plan[i], name, record, plan.cost, charging)
      standing[3 * i - 2], standing[3 * i - 1], standing[3 * i] = remaining, wait, reset
      changed[plan[i].id] = counter or nil
      fits = fits and wait == 0
    end
    return fits
  end
  rewrite(record, changed)
  if pass(false) and charge and plan.cost > 0 then
    pass(true)
  end
  return standing, changed
end
