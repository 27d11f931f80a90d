-- Reads given members.
--
-- Keys   scores, data, and those for ties
-- Call   packed members
-- Reply  entries
local read, variadic = import 'redis'
local batch = import 'batch'
local split = import 'packed'
local scoresKey, findStandings, entries = import 'standings'

return batch(function(packed)
  local members = split(packed)
  return entries(members, variadic(read, 'ZMSCORE', scoresKey, members))
end, findStandings)
