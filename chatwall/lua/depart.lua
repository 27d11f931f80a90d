-- Ends a session. The user leaves the wall with their last one.
--
-- Keys   all those of viewers.lua
-- Call   wall, user, token
-- Reply  nothing

return each(function(wall, user, token)
  call('ZREM', prefix .. 'tabs:' .. wall .. ':' .. user, token)
  settle(wall, user)
  sweep(2)
end)
