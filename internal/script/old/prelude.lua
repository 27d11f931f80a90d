-- The start of every script. A script serves a batch of calls, and ends with
-- `return each(...)` or `return together(...)`.
--
-- KEYS[1]  the prefix of the instance's keys, with its hash tag
-- KEYS[2]  a second key that never exists. While a slot migrates, Redis then
--          answers TRYAGAIN instead of running the script on half of the data.
-- ARGV     the clock of a test or '', the number of calls, the number of
--          arguments in each, the instance's settings, then the calls
-- Reply    the number of calls served; a list of the clock, whether a script
--          with failures has written, and for each failure the call and the
--          message; then the same number of values for each call served

local prefix = KEYS[1]
local count = ARGV[2] + 0
local width = ARGV[3] + 0
local base = #ARGV - count * width
local notes = {0, 0}
local reply = {0, notes}
local budget = 2500
local instant, topics

-- The commands that have run. A script deletes KEYS[2] only to get past maxmemory.
local ran, guard = {}, KEYS[2]

-- call runs a command on a key. Unlike Redis, it names both if that fails.
local function call(command, key, ...)
  local result = redis.pcall(command, key, ...)
  if type(result) == 'table' and result.err then
    error(result.err .. ' (in ' .. command .. ' ' .. key .. ')', 0)
  end
  if key ~= guard then
    ran[command] = true
  end
  return result
end

local function hasWritten()
  local reads = ' EXISTS GET HEXISTS HGET HGETALL HKEYS HLEN HMGET HSCAN HSTRLEN LINDEX LLEN LRANGE MGET PTTL'
    .. ' SCARD SISMEMBER SMISMEMBER SRANDMEMBER TYPE ZCARD ZCOUNT ZMSCORE ZRANGE ZRANGEBYLEX ZRANGEBYSCORE'
    .. ' ZRANK ZREVRANGE ZREVRANK ZSCAN ZSCORE '
  for command in pairs(ran) do
    if not string.find(reads, ' ' .. command .. ' ', 1, true) then
      return true
    end
  end
  return false
end

local function setting(i)
  return ARGV[3 + i]
end

-- int prints an integer exactly. tostring and .. keep only 14 digits.
local function int(n)
  return string.format('%d', n)
end

-- clock is Redis's time in microseconds, the same for the whole batch.
local function clock()
  if not instant then
    if ARGV[1] == '' then
      local time = redis.pcall('TIME')
      if time.err then
        error(time.err .. ' (in TIME)', 0)
      end
      instant = time[1] * 1000000 + time[2]
    else
      instant = ARGV[1] + 0
    end
  end
  return instant
end

-- ttl is the TTL, in milliseconds, of a key that is needed for so many more
-- microseconds. Scripts compare stored deadlines and TTLs only collect
-- garbage, so it errs late: much later under a test's clock, which stands still.
local function ttl(micros)
  return int(micros / 1000 + (ARGV[1] == '' and 1000 or 3600000))
end

-- spend counts work, in rough microseconds, and says whether the script may do
-- more. The calls that a script leaves unserved are sent again.
local function spend(work, bytes)
  budget = budget - work - (bytes or 0) / 128
  return budget > 0
end

-- pack joins strings of any bytes, as Pack does in Go. split undoes it.
local function pack(fields)
  local packed = {}
  for i = 1, #fields do
    packed[i] = #fields[i] .. ':' .. fields[i]
  end
  -- miniredis cannot concat more than 2,500 strings at once.
  local joined = table.concat(packed, '', 1, math.min(2000, #packed))
  for i = 2001, #packed, 2000 do
    joined = joined .. table.concat(packed, '', i, math.min(i + 1999, #packed))
  end
  return joined
end

local function split(packed, most)
  local fields, n, at = {}, 0, 1
  while at <= #packed and n ~= most do
    local _, colon, size = string.find(packed, '^(%d+):', at)
    if not colon or colon + size > #packed then
      error('corrupt record', 0)
    end
    n = n + 1
    at = colon + size + 1
    fields[n] = string.sub(packed, colon + 1, at - 1)
  end
  return fields
end

-- amend returns a packed string with its first fields replaced by head. Lua copies
-- and hashes each new string, so it leaves the rest, which may be large, in one piece.
local function amend(packed, head)
  return pack(head) .. string.sub(packed, #pack(split(packed, #head)) + 1)
end

-- variadic runs a command on a key and a list of any length, in chunks that
-- unpack can take and that keep pairs whole. It joins list replies and adds up
-- integer ones.
local function variadic(command, key, list)
  local result = {}
  for i = 1, #list, 2000 do
    local part = call(command, key, unpack(list, i, math.min(i + 1999, #list)))
    if i == 1 then
      result = part
    elseif type(part) == 'number' then
      result = result + part
    else
      for j = 1, #part do
        result[i + j - 1] = part[j]
      end
    end
  end
  return result
end

-- wake tells listeners about a topic, in one message after the batch.
local function wake(topic)
  topics = topics or {}
  if not topics[topic] then
    topics[topic] = true
    topics[#topics + 1] = topic
  end
end

-- fail ends the present call, which must not have written yet. The code is
-- INVALID, NOTFOUND, CONFLICT, or PERIOD if Go proposed the wrong calendar period.
local function fail(code, message)
  error(code .. ' ' .. message, 0)
end

-- reasonOf returns the text of what pcall caught, which a server may put in a table.
local function reasonOf(failure)
  return type(failure) == 'table' and failure.err or tostring(failure)
end

-- reject records the failure of call i.
local function reject(i, failure)
  table.insert(notes, i)
  table.insert(notes, reasonOf(failure))
end

local function finish(served)
  for i = 4, #notes, 2 do
    -- A server that refuses one write for these reasons has refused them all.
    -- As the script's own error, it makes the client reconnect and retry. Redis
    -- 6.2 and miniredis put a position first. Nothing else may come before, or a
    -- message that quotes a user's text could make writes run twice.
    local failure = notes[i]
    failure = string.match(failure, '^[@<][%w_>]+: ?%d+: %-?(.*)') or failure
    local refusal = string.match(failure, "^READONLY You can't write[^\r\n]*")
      or string.match(failure, '^NOREPLICAS Not enough[^\r\n]*')
    if refusal then
      return {err = refusal}
    end
  end
  if topics then
    -- Only a hint, so an ACL that forbids it does not fail the writes.
    redis.pcall('PUBLISH', prefix .. 'wake', pack(topics))
  end
  notes[1], notes[2] = instant or 0, notes[3] and hasWritten() and 1 or 0
  local out, per = {notes[3] and notes or notes[1]}, (#reply - 2) / served
  for i = 1, served do
    out[1 + i] = per == 2 and {reply[1 + 2 * i], reply[2 + 2 * i]} or reply[2 + i] or false
  end
  return out
end

-- inTurn answers calls with a function that takes one call's arguments and
-- returns one value, which may be a list. It returns how many it served.
local function inTurn(serve)
  local served, at = 0, base
  repeat
    local ok, value = pcall(serve, unpack(ARGV, at + 1, at + width))
    served = served + 1
    at = at + width
    if not ok then
      reject(served, value)
    end
    reply[2 + served] = ok and value or false
  until served == count or not spend(5)
  return served
end

-- each serves the batch with inTurn alone.
local function each(serve)
  return finish(inTurn(serve))
end

-- together serves the batch with a function that reads the calls from ARGV,
-- after base, appends to reply, and returns how many calls it served.
local function together(serve)
  local ok, served = pcall(serve)
  if ok then
    return finish(served)
  end
  reply = {0, notes}
  for i = 1, count do
    reject(i, served)
  end
  return finish(count)
end
