-- Counts members.
--
-- Keys   scores
-- Call   nothing
-- Reply  the number
local read = import 'redis'
local batch = import 'batch'
local scoresKey, findStandings = import 'standings'

return batch(function()
  return read('ZCARD', scoresKey)
end, findStandings)
