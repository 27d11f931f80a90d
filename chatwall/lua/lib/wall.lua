-- A post is on a wall exactly when its id is in that wall's sorted set.
local read, write, fail = import 'redis'
local int = import 'clock'
local options, spend = import 'batch'
local wallPrefix = import 'keys'
local findRecord, describe, eraseRecord = import 'record'
local checkLog, logEvent = import 'log'

-- The second of the store's options: the most posts on a wall, or 0.
local maxPosts = select(2, options()) + 0

-- The most posts that one call deletes.
local deleteStep = 128

local function isOn(wall, id)
  return read('ZSCORE', wallPrefix .. wall, id)
end

local function mustBeOn(wall, id)
  if not isOn(wall, id) then
    fail('NOTFOUND', 'post ' .. id .. ' is not on the wall')
  end
end

-- recordOn is findRecord for a post that must be on the wall.
local function recordOn(wall, id)
  mustBeOn(wall, id)
  local record, hash = findRecord(id)
  return record or fail('NOTFOUND', 'post ' .. id .. ' has no record'), hash
end

-- takeOff removes a post from a wall, with an event, and says whether it was there.
local function takeOff(wall, id, random)
  spend(10)
  if write('ZREM', wallPrefix .. wall, id) == 0 then
    return false
  end
  logEvent(wall, 'd', id, random)
  return true
end

-- deletePost removes all of a post that is on the wall.
local function deletePost(wall, id, random)
  checkLog(wall)
  local _, author, hash = describe(id)
  if author then
    eraseRecord(id, author, hash)
  end
  takeOff(wall, id, random)
end

-- makeRoom deletes the oldest post of a full wall. A wall that is over its cap
-- loses more, as many as the script has time for.
local function makeRoom(wall, random)
  local excess = maxPosts > 0 and read('ZCARD', wallPrefix .. wall) - maxPosts
  if not excess or excess < 0 then
    return
  end
  for _, id in ipairs(read('ZRANGE', wallPrefix .. wall, '0', int(math.min(excess, deleteStep)))) do
    deletePost(wall, id, random)
    if not spend(0) then
      break
    end
  end
end

return {maxPosts, deleteStep, isOn, mustBeOn, recordOn, takeOff, deletePost, makeRoom}
