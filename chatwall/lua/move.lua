-- Moves a post, with an event on each wall, if it is on the wall named.
--
-- Keys   posts, large, wall:<wall>, log:<wall>, author:<author>, walls, trimmed, changes
-- Call   wall, id, the other wall, random value
-- Reply  nothing
local write = import 'redis'
local batch = import 'batch'
local split, amend = import 'packed'
local wallPrefix = import 'keys'
local wallField, saveRecord = import 'record'
local checkLog, logEvent, announce = import 'log'
local recordOn, makeRoom = import 'wall'

local function move(from, id, to, random)
  local record, hash = recordOn(from, id)
  local fields = split(record, wallField)
  if from == to then
    return
  end
  checkLog(from)
  checkLog(to)

  makeRoom(to, random)
  write('ZADD', wallPrefix .. to, id, id)
  write('ZREM', wallPrefix .. from, id)
  fields[wallField] = to
  saveRecord(id, amend(record, fields), hash)
  logEvent(from, 'o', id, random)
  logEvent(to, 'i', id, random)
end

return batch(move, nil, announce)
