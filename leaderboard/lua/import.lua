-- Adds a member to the all-time standings, unless it is there.
--
-- Keys   scores, data, and those for ties
-- Call   member, score, data
-- Reply  'added', 'same', or why not
local prefix, read, write = import 'redis'
local batch = import 'batch'
local checkRules = import 'rules'
local allTime, scoreIn, put, storeDrafts = import 'drafts'

return batch(function(member, score, data)
  local old = scoreIn(allTime, member)
  if old then
    local same = old == score + 0 and (read('HGET', prefix .. 'data', member) or '') == data
    return same and 'same' or 'the member has another score or other data'
  end
  if data ~= '' then
    write('HSET', prefix .. 'data', member, data)
  end
  put(allTime, member, score + 0)
  return 'added'
end, checkRules, storeDrafts)
