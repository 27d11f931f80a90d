-- Decides under any number of rules, on any record.
local spend = import 'batch'
local now, rules = import 'rules'
local counterOf, rewrite, saveRecord, repairTTL, timedKeys = import 'record'
local algorithms = import 'algorithms'
local ruleFor, settle = import 'settle'

-- applyRules returns whether the cost fits every rule; what remains, the wait and the
-- reset of each; and the changed counters.
local function applyRules(key, record, cost, charge)
  local fits, standing, changed = true, {}, {}
  for i = 1, #rules do
    local rule = ruleFor(rules[i], record)
    local remaining, wait, reset, text = algorithms[rule.letter](rule, key, cost, charge, counterOf(record, rule.id))
    standing[3 * i - 2], standing[3 * i - 1], standing[3 * i] = remaining, wait, reset
    changed[rule.id] = text
    fits = fits and wait == 0
  end
  spend(10 * #rules)
  return fits, standing, changed
end

-- inspect charges nothing. It returns how each rule stands and then the wait for a
-- block, whether the cost would be allowed, and the record once it is settled.
local function inspect(key, record, cost)
  record = settle(key, record)
  local fits, standing = applyRules(key, record, cost, false)
  local blocked = (counterOf(record, 'x') or now) - now
  table.insert(standing, blocked)
  return standing, fits and blocked == 0, record
end

-- decide charges all of the rules or none. It returns how they stand, and the new record.
local function decide(key, stored, cost)
  local standing, allowed, record = inspect(key, stored, cost)
  if allowed and cost > 0 then
    local _, charged, changed = applyRules(key, record, cost, true)
    return charged, next(changed) and saveRecord(key, rewrite(record, changed)) or record
  end
  local _, micros = rewrite(record, {})
  for _, timed in ipairs(record ~= '' and timedKeys(key, record) or {}) do
    repairTTL(timed, micros)
  end
  return standing, record
end

return {inspect, decide}
