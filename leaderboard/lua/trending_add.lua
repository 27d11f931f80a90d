-- Adds a weight to a member's score.
--
-- Keys   scores:<era>, state
-- Call   member, weight
-- Reply  the new score
local batch = import 'batch'
local factor, exact, findEra, storedScore, store, keepUntilFaded = import 'trending'

return batch(function(member, weight)
  local old = storedScore(member)
  store(member, old + weight * factor)
  return exact(old / factor + weight)
end, findEra, keepUntilFaded)
