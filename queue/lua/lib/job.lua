-- A job's record, and the unique and idempotency keys that it holds.
local read, write, attempt = import 'redis'
local spend = import 'batch'
local split, amend = import 'packed'
local remember = import 'idempotency'
local jobsKey, uniqueKey, clearingKey, onceKey = import 'keys'
local LOST, HOLDS, parseHolds = import 'encodings'

-- loadJob returns the first fields of a job's record and the whole of it, or
-- nothing if it is missing or corrupt.
local function loadJob(id)
  local record = read('HGET', jobsKey, id) or ''
  spend(10, #record)
  local ok, head = attempt(split, record, HOLDS)
  if ok and head[HOLDS] and tonumber(head[LOST]) then
    return head, record
  end
end

-- storeJob replaces the first fields of a record.
local function storeJob(id, head, record)
  write('HSET', jobsKey, id, amend(record, head))
end

-- holderOf returns the job that holds a tenant's unique key, and the mark to store
-- after the id of a new holder. While deleted jobs are swept up, some still hold
-- keys. Those that were taken since the delete bear its mark, and only they count.
local function holderOf(name, hash)
  local mark = read('HGET', clearingKey, name) or ''
  local holder, itsMark = string.match(read('HGET', uniqueKey, hash) or '', '^(%S+)(.*)')
  return (mark == '' or mark == itsMark) and holder, mark
end

local function freeKey(hash, id)
  local isHolder = hash and hash ~= '' and string.match(read('HGET', uniqueKey, hash) or '', '^%S*') == id
  return isHolder and write('HDEL', uniqueKey, hash)
end

-- releaseKeys frees the unique key of a job that has ended, and starts the time for
-- which its idempotency key is remembered.
local function releaseKeys(id, holds)
  local uniqueHash, onceHash, keep = parseHolds(holds)
  freeKey(uniqueHash, id)
  if freeKey(onceHash, id) then
    remember(onceKey(onceHash), id, keep + 0)
  end
end

-- discard removes the record of a job that is cancelled or deleted.
local function discard(id, head)
  head = head or loadJob(id)
  releaseKeys(id, head and head[HOLDS] or '')
  write('HDEL', jobsKey, id)
end

return {loadJob, storeJob, holderOf, releaseKeys, discard}
