-- A limiter's scripts get the rules of its policy as options, one for each, which
-- rule.text in policy.go writes.
local fail = import 'redis'
local clock = import 'clock'
local options = import 'batch'

-- What readRules finds.
local now, rules

-- A rule has the id of its counter, whose first letter names the algorithm; its limit,
-- period and rate; and latest, the last deadline that it could write now. A calendar
-- quota also has the present period, from and to.
local function parseRule(text)
  local id, letter, limit, per, rate, reach, from, to = string.match(text, '^((%a)%w*) (%d+) (%d+) (%d+) (%d+) ?(%d*) ?(%d*)$')
  local rule = {id = id, letter = letter, limit = limit + 0, per = per + 0, rate = rate + 0, latest = now + reach}
  if to ~= '' then
    rule.from, rule.to, rule.latest = from + 0, to + 0, to + 0
    if now < rule.from or now >= rule.to then
      fail('PERIOD', '')
    end
  end
  return rule
end

local function readRules()
  now, rules = clock(), {options()}
  for i = 1, #rules do
    rules[i] = parseRule(rules[i])
  end
end

return {now, rules, readRules}
