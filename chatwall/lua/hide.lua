-- Deletes a wall in constant time, by moving its ids to the trash for sweep.lua.
-- Its log goes too, which resets its watchers.
--
-- Keys   wall:<wall>, log:<wall>, trash, trash:<batch>, walls, trimmed, changes, comings
-- Call   wall, random value
-- Reply  nothing
local read, write, shrinkFirst = import 'redis'
local batch, spend, wake = import 'batch'
local hide = import 'trash'
local wallsKey, trimmedKey, wallPrefix, logPrefix, trashPrefix = import 'keys'
local topicOf, restartChanges = import 'log'
local forgetPresence = import 'presence'

local function hideWall(wall, random)
  -- A key of the wrong type fails here, before any write.
  read('ZCARD', wallsKey)
  hide(wallPrefix .. wall, trashPrefix .. random, random)
  write('ZREM', wallsKey, wall)
  write('HDEL', trimmedKey, wall)
  write('UNLINK', logPrefix .. wall)
  -- The store's logs may name the wall. A reader whose cursor is gone looks at each
  -- of its walls, and so misses nothing.
  restartChanges(random)
  forgetPresence(wall)
  wake(topicOf(wall))
  spend(20)
end

return batch(hideWall, shrinkFirst)
