-- Reads a member's score.
--
-- Keys   scores:<era>, state
-- Call   member
-- Reply  the score
local batch = import 'batch'
local factor, exact, findEra, storedScore = import 'trending'

return batch(function(member)
  return exact(storedScore(member) / factor)
end, findEra)
