-- Adds a post under its own id, unless that is taken.
--
-- Keys   ids, posts, large, wall:<wall>, author:<author>, log:<wall>, walls, trimmed, changes
-- Call   id, wall, author, record, random value
-- Reply  'added', 'same', or the reason for a conflict
local read, write = import 'redis'
local batch, spend = import 'batch'
local raiseIDs = import 'ids'
local idsKey, wallPrefix, authorPrefix = import 'keys'
local findRecord, saveRecord = import 'record'
local checkLog, logEvent, announce = import 'log'
local maxPosts, isOn, makeRoom = import 'wall'

local function importPost(id, wall, author, record, random)
  local stored = findRecord(id)
  spend(5, #record)
  if stored and stored ~= record then
    return 'id ' .. id .. ' holds a different post'
  elseif stored then
    return isOn(wall, id) and 'same' or 'post ' .. id .. ' is on a wall that is being deleted'
  end
  local newer = read('ZCOUNT', wallPrefix .. wall, id, '+inf')
  if maxPosts > 0 and newer >= maxPosts then
    return 'post ' .. id .. ' is older than those that MaxPosts keeps'
  end
  -- A key of the wrong type fails here, before any write.
  checkLog(wall)
  read('SCARD', authorPrefix .. author)

  raiseIDs(idsKey, id)
  makeRoom(wall, random)
  saveRecord(id, record)
  write('ZADD', wallPrefix .. wall, id, id)
  write('SADD', authorPrefix .. author, id)
  -- Recent takes a 'p' to mean the end of the wall.
  logEvent(wall, newer == 0 and 'p' or 'i', id, random)
  return 'added'
end

return batch(importPost, nil, announce)
