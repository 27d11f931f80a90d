-- Adds new posts. The first of a batch takes its id and stores its record at once, so
-- that a full server or a damaged key fails it before anyone can see it. The later
-- ones count on from there, and saveGathered stores them together.
local write, explain, attempt = import 'redis'
local clock, int = import 'clock'
local idsKey, postsKey, wallPrefix, authorPrefix = import 'keys'
local newRecord, hashFor = import 'record'
local logEvent = import 'log'

-- The time of the batch, the last id given out, and the last that the counter knows of.
local created, lastID, savedID

-- The id and record of each later post. It is nil until the first is stored.
local gathered

local function saveGathered()
  if lastID ~= savedID then
    write('INCRBY', idsKey, int(lastID - savedID))
    savedID = lastID
  end
  if gathered and gathered[1] then
    write('HSET', postsKey, unpack(gathered))
    gathered = {}
  end
end

local function putOnWall(wall, author, id, random, makeRoom)
  if makeRoom then
    makeRoom(wall, random)
  end
  write('ZADD', wallPrefix .. wall, id, id)
  write('SADD', authorPrefix .. author, id)
  logEvent(wall, 'p', id, random)
end

-- addPost returns the new post's id. makeRoom, if given, runs once the record is accepted:
-- a full server would let a script that deleted first go on to write.
local function addPost(wall, author, random, rest, makeRoom)
  if lastID then
    lastID = lastID + 1
  else
    created = int(clock())
    lastID = write('INCRBY', idsKey, '1')
    savedID = lastID
  end
  local id = int(lastID)
  local record = newRecord(id, created, rest)
  local hash = hashFor(record)
  if hash ~= postsKey then
    write('HSET', hash, id, record)
  elseif gathered then
    gathered[#gathered + 1], gathered[#gathered + 2] = id, record
  else
    write('HSET', postsKey, id, record)
    gathered = {}
  end
  local ok, failure = pcall(putOnWall, wall, author, id, random, makeRoom)
  if not ok then
    failure = explain(failure)
    -- A key has the wrong type. Checking for that first would double the cost of every post.
    attempt(write, 'ZREM', wallPrefix .. wall, id)
    attempt(write, 'SREM', authorPrefix .. author, id)
    saveGathered()
    write('HDEL', hash, id)
    error(failure, 0)
  end
  return id
end

return {addPost, saveGathered}
