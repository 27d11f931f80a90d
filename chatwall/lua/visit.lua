-- Starts a session, or extends one that has not ended.
--
-- Keys   all those of viewers.lua
-- Call   wall, user, token, how long it lasts, whether it is new, profile
-- Reply  nothing

return each(function(wall, user, token, lasts, new, profile)
  local tabs = prefix .. 'tabs:' .. wall .. ':' .. user
  if new == '' and (call('ZSCORE', tabs, token) or 0) + 0 <= clock() then
    fail('NOTFOUND', 'the session has ended')
  end
  setDeadline(tabs, token, int(clock() + lasts))
  if new ~= '' then
    call('HSET', prefix .. 'profiles:' .. wall, user, profile)
  end
  settle(wall, user)
  sweep(2)
end)
