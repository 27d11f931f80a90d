-- Deletes a wall in constant time, by moving its ids to the trash for purge.lua.
-- Its log goes too, which resets its watchers.
--
-- Keys   wall:<wall>, log:<wall>, trash, trash:<batch>, walls, trimmed, changes
-- Call   wall, random value
-- Reply  nothing

return eachChange(function(wall, random)
  local trash = prefix .. 'trash'
  call('LLEN', trash) -- a key of the wrong type fails here, before any write
  call('ZREM', prefix .. 'walls', wall)
  local filled = call('ZCARD', wallPrefix .. wall) > 0
  if filled then
    call('RENAME', wallPrefix .. wall, trash .. ':' .. random)
    call('RPUSH', trash, random)
  end
  call('HDEL', trimmed, wall)
  if call('UNLINK', logPrefix .. wall) == 1 or filled then
    touch(wall)
  end
  spend(20)
end)
