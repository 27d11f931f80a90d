-- Extends a session that has not ended.
--
-- Keys   those of join.lua
-- Call   wall, user, token
-- Reply  nothing
local read, fail = import 'redis'
local clock = import 'clock'
local batch = import 'batch'
local sessionsKey = import 'keys'
local extend, extendVisit, sweepVisits = import 'presence'

return batch(function(wall, user, token)
  local sessions = sessionsKey(wall, user)
  if (read('ZSCORE', sessions, token) or 0) + 0 <= clock() then
    fail('NOTFOUND', 'the session has ended')
  end
  extend(sessions, token)
  extendVisit(wall, user)
  sweepVisits(2)
end)
