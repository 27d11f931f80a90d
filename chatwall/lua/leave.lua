-- Ends a session. The user leaves the wall with their last one.
--
-- Keys   those of join.lua
-- Call   wall, user, token
-- Reply  nothing
local write = import 'redis'
local batch = import 'batch'
local sessionsKey = import 'keys'
local shortenVisit, sweepVisits = import 'presence'

return batch(function(wall, user, token)
  write('ZREM', sessionsKey(wall, user), token)
  shortenVisit(wall, user)
  sweepVisits(2)
end)
