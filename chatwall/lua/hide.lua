-- Deletes a wall in constant time, by moving its ids to the trash for purge.lua.
-- Its log goes too, which resets its watchers.
--
-- Keys   wall:<wall>, log:<wall>, trash, trash:<batch>, walls, trimmed, changes, comings
-- Call   wall, random value
-- Reply  nothing

-- forgetName starts the store's logs afresh, as they may name the wall. A reader
-- whose cursor is gone looks at each of its walls, and so misses nothing.
local function forgetName(wall, random)
  local length = call('LLEN', changes)
  if length > 0 then
    call('UNLINK', changes)
    call('HINCRBY', trimmed, changesField, int(length + 1))
    call('RPUSH', changes, random .. ' ')
  end
  local comings = table.concat(call('LRANGE', prefix .. 'comings', '0', '-1'))
  spend(0, 16 * #comings)
  if string.find(comings, ' ' .. wall .. ' ', 1, true) then
    call('UNLINK', prefix .. 'comings')
  end
end

return each(function(wall, random)
  local trash = prefix .. 'trash'
  call('LLEN', trash) -- a key of the wrong type fails here, before any write
  call('ZREM', prefix .. 'walls', wall)
  local filled = call('ZCARD', wallPrefix .. wall) > 0
  if filled then
    call('RENAME', wallPrefix .. wall, trash .. ':' .. random)
    call('RPUSH', trash, random)
  end
  call('HDEL', trimmed, wall)
  call('UNLINK', logPrefix .. wall)
  forgetName(wall, random)
  wake(topicOf(wall))
  spend(20)
end)
