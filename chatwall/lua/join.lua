-- Starts a session.
--
-- Keys   tabs:<wall>:<user>, viewers:<wall>, profiles:<wall>, visits:<user>, viewers, visits, comings
-- Call   wall, user, token, profile
-- Reply  nothing
local read, write = import 'redis'
local clock, int = import 'clock'
local batch, spend = import 'batch'
local profilesPrefix, sessionsKey = import 'keys'
local logPresence, extend, extendVisit, sweepVisits = import 'presence'

return batch(function(wall, user, token, profile)
  local sessions = sessionsKey(wall, user)
  extend(sessions, token)
  local expired = write('ZREMRANGEBYSCORE', sessions, '-inf', int(clock()))
  -- A user whose sessions had all ended was off the lists, even before the sweep.
  local isBack = expired > 0 and read('ZCARD', sessions) == 1
  if isBack then
    logPresence('l', wall, user)
  end
  write('HSET', profilesPrefix .. wall, user, profile)
  spend(0, #profile)
  extendVisit(wall, user, isBack)
  sweepVisits(2)
end)
