-- The ways in which a job changes or ends. Its record is packed, and starts
-- with the fields that scripts need.
local LOST, USED, DUE, ERROR, EXPIRY, LANE, HOLDS = 1, 2, 3, 4, 5, 6, 7

-- load returns the first fields of a job's record and the whole of it, or
-- nothing if it is missing or corrupt.
local function load(id)
  local record = call('HGET', jobs, id) or ''
  spend(10, #record)
  local ok, head = pcall(split, record, HOLDS)
  if ok and head[HOLDS] and tonumber(head[LOST]) then
    return head, record
  end
end

-- store replaces the first fields of a record.
local function store(id, head, record)
  call('HSET', jobs, id, amend(record, head))
end

local function free(key, id)
  return key and key ~= '' and match(call('HGET', unique, key) or '', '^%S*') == id and call('HDEL', unique, key)
end

-- release frees the unique key of a job that has ended, and starts the time for
-- which its idempotency key is remembered.
local function release(id, keys)
  local uniqueKey, onceKey, keep = match(keys, '^([^,]*),([^,]*),(%d+)$')
  free(uniqueKey, id)
  if free(onceKey, id) then
    remember(prefix .. 'once:' .. onceKey, id, keep + 0)
  end
end

-- discard removes the record of a job that is cancelled or deleted.
local function discard(id, head)
  head = head or load(id)
  release(id, head and head[HOLDS] or '')
  return call('HDEL', jobs, id) == 1
end

-- cancelRunning marks a job in a worker's hash. It counts as running until its
-- handler returns, and then goes nowhere, but it frees its keys at once.
local function cancelRunning(hands, id, entry)
  local head = load(id)
  release(id, head and head[HOLDS] or '')
  call('HSET', hands, id, match(entry, '^%S* ?%S*') .. ' cancelled')
  wake('cancel')
end

local function bury(lane, id, head)
  release(id, head and head[HOLDS] or '')
  call('ZADD', prefix .. 'dead', int(clock()), id .. ' ' .. string.sub(lane, 2))
  call('ZADD', prefix .. 'dead:' .. string.sub(lane, 2), int(clock()), id)
end

local function exhume(id, name)
  call('ZREM', prefix .. 'dead', id .. ' ' .. name)
  call('ZREM', prefix .. 'dead:' .. name, id)
end

local function deleteDead(id, name)
  exhume(id, name)
  -- Freeing a large record takes time too.
  spend(6 + call('HSTRLEN', jobs, id) / 8192)
  call('HDEL', jobs, id)
end

-- findDue notes when a tenant's next scheduled job is due.
local function findDue(name)
  local first = call('ZRANGE', prefix .. 'scheduled:' .. name, '0', '0', 'WITHSCORES')
  if first[1] then
    call('ZADD', due, first[2], name)
  else
    call('ZREM', due, name)
  end
end

-- shrinkFirst lets a script run on when the server is at maxmemory, which
-- refuses only a script whose first write can grow memory.
local function shrinkFirst()
  call('DEL', KEYS[2])
end

-- spendOnLine counts the search of turns that flush makes for a tenant that has
-- lost its last ready job.
local function spendOnLine(t)
  if t.inLine and t[1] + t[2] + t[3] == 0 then
    spend(call('LLEN', turns) / 64)
  end
end

-- eachEdit is each for calls that change tenants, also on a full server. The batch
-- stores them once.
local function eachEdit(serve)
  return together(function()
    shrinkFirst()
    local served = inTurn(serve)
    flush()
    return served
  end)
end
