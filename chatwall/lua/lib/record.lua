-- A post's record is packed: id, created, version, edited, wall, author, metadata, body.
local read, write = import 'redis'
local spend = import 'batch'
local split = import 'packed'
local postsKey, largeKey, authorPrefix = import 'keys'

local versionField, editedField, wallField, authorField, metaField = 3, 4, 5, 6, 7

-- What goes before and after the id of a new record. Printing is slow, so a batch does it once.
local idLength, beforeID, afterID

-- newRecord puts the id and the time, which is the same for a whole batch, before the
-- fields that Go has packed.
local function newRecord(id, created, rest)
  if #id ~= idLength then
    idLength, beforeID, afterID = #id, string.format('%d:', #id), string.format('%d:%s', #created, created)
  end
  return beforeID .. id .. afterID .. rest
end

-- hashFor keeps large records apart, so that reading many from posts is bounded.
local function hashFor(record)
  return #record > 2048 and largeKey or postsKey
end

-- findRecord returns a post's record, and the hash that holds it.
local function findRecord(id)
  local record, hash = read('HGET', postsKey, id), postsKey
  if not record then
    record, hash = read('HGET', largeKey, id), largeKey
  end
  spend(5, record and #record)
  return record, hash
end

-- saveRecord stores a record, and takes it out of its old hash if it no longer fits there.
local function saveRecord(id, record, oldHash)
  local hash = hashFor(record)
  write('HSET', hash, id, record)
  if oldHash and oldHash ~= hash then
    write('HDEL', oldHash, id)
  end
  spend(20, 2 * #record)
end

-- describe returns a post's wall and author, and the hash that holds it.
local function describe(id)
  local record, hash = findRecord(id)
  if record then
    local fields = split(record, authorField)
    return fields[wallField], fields[authorField], hash
  end
end

-- eraseRecord removes a post's record, and its id from its author's.
local function eraseRecord(id, author, hash)
  write('SREM', authorPrefix .. author, id)
  write('HDEL', hash, id)
  spend(5)
end

return {versionField, editedField, wallField, metaField, newRecord, hashFor, findRecord, saveRecord, describe, eraseRecord}
