-- Deletes some of an author's posts, with an event for each that is on a wall.
--
-- Keys   posts, large, wall:<wall>, log:<wall>, author:<author>, walls, trimmed, changes
-- Call   author, random value
-- Reply  how many it took off walls, whether any are left
local read = import 'redis'
local batch, spend = import 'batch'
local postsKey, authorPrefix = import 'keys'
local describe, eraseRecord = import 'record'
local checkLog, announce = import 'log'
local deleteStep, takeOff = import 'wall'

local function deleteSome(author, random)
  local deleted = 0
  for _, id in ipairs(read('SRANDMEMBER', authorPrefix .. author, deleteStep)) do
    local wall, _, hash = describe(id)
    if wall then
      checkLog(wall)
      deleted = deleted + (takeOff(wall, id, random) and 1 or 0)
    end
    eraseRecord(id, author, hash or postsKey)
    if not spend(0) then
      break
    end
  end
  return {deleted, read('EXISTS', authorPrefix .. author)}
end

return batch(deleteSome, nil, announce)
