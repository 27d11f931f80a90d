-- Adds up to 10^12, either way, to a score on a board with shared ties and no periods.
-- update.lua makes the other increments.
--
-- Keys   scores, settings, rules
-- Call   member, amount
-- Reply  the new score
local prefix, read, write = import 'redis'
local batch, callCount = import 'batch'
local settings = import 'settings'
local lowestFirst, rulesKey = import 'rules'

local scoresKey = prefix .. 'scores'

-- Whether every score is within 4 * 10^15, from where no batch can take it to 2^53,
-- and what a new board has left to store.
local allAreSmall, adoptIfNew

local function before()
  local stored = read('HMGET', settings, 'LowestFirst', 'Periods')
  if stored[1] ~= lowestFirst or stored[2] ~= '[]' or read('EXISTS', rulesKey) == 1 then
    local checkCalendar, checkRules, adoptRules = import 'rules'
    checkCalendar()
    checkRules()
    adoptIfNew = adoptRules
  end
  if callCount > 2 then
    allAreSmall = read('ZCOUNT', scoresKey, '4e15', '+inf') + read('ZCOUNT', scoresKey, '-inf', '-4e15') == 0
  end
end

local function incr(member, amount)
  local score = not allAreSmall and read('ZSCORE', scoresKey, member)
  if score and math.abs(score + 0) >= 4e15 then
    local add = import 'score'
    add(score + 0, amount + 0) -- fails if the sum is not exact
  end
  return write('ZINCRBY', scoresKey, amount, member)
end

return batch(incr, before, function()
  if adoptIfNew then
    adoptIfNew()
  end
end)
