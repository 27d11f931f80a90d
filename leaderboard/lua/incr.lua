-- Adds up to 10^12, either way, to a score on a board with shared ties and no periods.
-- update.lua makes the other increments.
--
-- Keys   scores, settings, rules
-- Call   member, amount
-- Reply  the new score
local prefix, read, write = import 'redis'
local batch = import 'batch'
local settings = import 'settings'
local lowestFirst, rulesKey = import 'rules'

local scoresKey = prefix .. 'scores'

-- A new board, a conflict or a score near 2^53 takes much more code, which is loaded
-- only when one comes.
local incrInFull, storeInFull

local function before()
  local stored = read('HMGET', settings, 'LowestFirst', 'Periods')
  local agrees = stored[1] == lowestFirst and stored[2] == '[]' and read('EXISTS', rulesKey) == 0
  -- No batch can take a score from 4 * 10^15 to 2^53.
  if agrees and read('ZCOUNT', scoresKey, '4e15', '+inf') + read('ZCOUNT', scoresKey, '-inf', '-4e15') == 0 then
    return
  end
  local add = import 'score'
  local storeDrafts = import 'drafts'
  local beginUpdates, update = import 'update'
  beginUpdates()
  storeInFull = storeDrafts
  incrInFull = function(member, amount)
    return update(member, amount, add)
  end
end

local function incr(member, amount)
  if incrInFull then
    return incrInFull(member, amount)
  end
  return write('ZINCRBY', scoresKey, amount, member)
end

local function after()
  if storeInFull then
    storeInFull()
  end
end

return batch(incr, before, after)
