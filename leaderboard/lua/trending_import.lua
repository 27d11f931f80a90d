-- Adds a member with the score that it had at some time, unless it has one.
--
-- Keys   scores:<era>, state
-- Call   member, score, time
-- Reply  'added', 'same', or why not
local batch = import 'batch'
local halfLife, faded, now, factor, findEra, storedScore, store, keepUntilFaded = import 'trending'

return batch(function(member, score, at)
  if at - now > halfLife then
    return 'At is more than a half-life in the future'
  end
  local decayed = score * 2 ^ ((at - now) / halfLife)
  local inflated = decayed >= faded and decayed * factor or 0
  local stored = storedScore(member)
  if math.abs(stored - inflated) <= inflated * 1e-9 then
    return 'same'
  elseif stored > 0 then
    return 'the member has another score'
  end
  store(member, inflated)
  return 'added'
end, findEra, keepUntilFaded)
