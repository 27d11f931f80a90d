-- Erases some of the posts of deleted walls, whoever deleted them.
--
-- Keys   trash, trash:<batch>, posts, large, wall:<wall>, author:<author>
-- Call   nothing
-- Reply  whether any are left
local write, attempt = import 'redis'
local batch, spend = import 'batch'
local sweep = import 'trash'
local postsKey, largeKey, trashPrefix = import 'keys'
local describe, eraseRecord = import 'record'
local isOn = import 'wall'

local function hiddenKey(note)
  return trashPrefix .. note
end

local function eraseHidden(id)
  local wall, author, hash = describe(id)
  -- An id that is on a wall has been erased already, and imported again.
  if wall and not isOn(wall, id) then
    eraseRecord(id, author, hash)
  end
end

-- A damaged post loses its text all the same, and fails nobody's DeleteWall.
local function erase(id)
  if not attempt(eraseHidden, id) then
    write('HDEL', postsKey, id)
    write('HDEL', largeKey, id)
  end
  spend(5)
end

return batch(function()
  return sweep(hiddenKey, erase) == 'more'
end)
