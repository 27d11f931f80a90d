-- What the queue's scripts share: the keys, and the tenants' bookkeeping.
--
-- A lane is a priority (1 is high, 3 is low) followed by an escaped tenant.
-- A script reads each tenant once, changes it in memory, and ends with flush.
--
-- Settings  this shard's place, such as "2/4"; how long dead jobs are kept, or 0;
--           whether the call waits for replicas

local jobs = prefix .. 'jobs'
local state = prefix .. 'state'
local roll = prefix .. 'tenants'
local turns = prefix .. 'turns'
local due = prefix .. 'due'
local unique = prefix .. 'unique'
local match, format = string.match, string.format
local tenants, totals = {}, {}

local function readyKey(name, priority)
  return prefix .. 'ready:' .. name .. ':' .. priority
end

local function tally(total, n)
  totals[total] = (totals[total] or 0) + n
end

-- checkPlace refuses a process that counts or orders the shards differently. It
-- returns whether a place is stored, and whether the queue is paused.
local function checkPlace()
  local found = call('HMGET', state, 'shard', 'paused')
  if found[1] and found[1] ~= setting(1) then
    fail('CONFLICT', 'the stored data is shard ' .. found[1] .. ', and this process takes it for shard ' .. setting(1))
  end
  return found[1], found[2]
end

-- takePlace is checkPlace for a script that stores things: it stores the place
-- too, if there is none. It returns whether the queue is paused.
local function takePlace()
  local placed, paused = checkPlace()
  if not placed then
    call('HSET', state, 'shard', setting(1))
  end
  return paused
end

-- tenant returns a tenant's numbers. The first three count its ready jobs by
-- priority. inLine says that it is in turns, credit is what is left of its turn,
-- and holes counts the ids of cancelled jobs that are still in its lists.
local function tenant(name)
  local t = tenants[name]
  if t then
    return t
  end
  local stored = call('HGET', roll, name)
  t = {0, 0, 0, name = name, stored = stored, wasReady = 0, running = 0, inLine = false}
  if stored then
    local high, normal, low, running, inLine, rest = match(stored, '^(%d+) (%d+) (%d+) (%d+) ([01])(.*)')
    if high then
      t[1], t[2], t[3], t.running, t.inLine = high + 0, normal + 0, low + 0, running + 0, inLine == '1'
    else
      -- The lists are the truth, so a corrupt count strands no job.
      for priority = 1, 3 do
        t[priority] = call('LLEN', readyKey(name, priority))
      end
    end
    t.wasReady = t[1] + t[2] + t[3]
    if high and rest ~= '' then
      for word, n in string.gmatch(rest, ' (%l+)=(%d+)') do
        t[word] = n + 0
      end
    end
  end
  tenants[name] = t
  tenants[#tenants + 1] = t
  return t
end

-- room returns how many of a tenant's jobs could start now.
local function room(t)
  local ready = t[1] + t[2] + t[3]
  if t.paused then
    return 0
  end
  return t.cap and math.min(ready, t.cap - t.running) or ready
end

-- An entry of a ready list is an id and then the second in which it became ready.
local idEnd, stamp = -11, nil

-- makeReady puts ids at the back of a lane with RPUSH, or its front with LPUSH.
-- It turns the list of ids into one of entries.
local function makeReady(command, lane, ids)
  local t, priority = tenant(string.sub(lane, 2)), string.sub(lane, 1, 1)
  stamp = stamp or format('%010d', clock() / 1e6)
  for i = 1, #ids do
    ids[i] = ids[i] .. stamp
  end
  call(command, readyKey(t.name, priority), unpack(ids))
  t[priority + 0] = t[priority + 0] + #ids
end

local function schedule(lane, id, time)
  local name = string.sub(lane, 2)
  call('ZADD', prefix .. 'scheduled:' .. name, int(time), id .. string.sub(lane, 1, 1))
  tally('scheduled', 1)
  -- Workers learn of later times when they poll.
  if call('ZADD', due, 'LT', 'CH', int(time), name) == 1 and time < clock() + 2e6 then
    wake('work')
  end
end

-- holderOf returns the job that holds a tenant's unique key, and the mark to store
-- after the id of a new holder. While deleted jobs are swept up, some still hold
-- keys. Those that were taken since the delete bear its mark, and only they count.
local function holderOf(lane, key)
  local mark = call('HGET', prefix .. 'clearing', string.sub(lane, 2)) or ''
  local holder, itsMark = match(call('HGET', unique, key) or '', '^(%S+)(.*)')
  return (mark == '' or mark == itsMark) and holder, mark
end

local function describe(t)
  local text = format('%d %d %d %d %d', t[1], t[2], t[3], t.running, t.inLine and 1 or 0)
  if t.paused or t.cap or t.weight or t.credit or t.holes then
    for _, word in ipairs({'paused', 'cap', 'weight', 'credit', 'holes'}) do
      text = t[word] and format('%s %s=%d', text, word, t[word]) or text
    end
  end
  return text
end

-- standInLine adds to turns those of a list of tenants that can be served and
-- are not there yet. It returns whether there were any.
local function standInLine(command, list)
  local names = {}
  for i = 1, #list do
    local t = list[command == 'LPUSH' and #list + 1 - i or i]
    if not t.inLine and room(t) > 0 then
      t.inLine = true
      names[#names + 1] = t.name
    end
  end
  variadic(command, turns, names)
  return #names > 0
end

-- flush stores the tenants and totals that changed.
local function flush()
  if standInLine('RPUSH', tenants) then
    wake('work')
  end
  local changed, gone, backlogs = {}, {}, {}
  for i = 1, #tenants do
    local t = tenants[i]
    local name, ready = t.name, t[1] + t[2] + t[3]
    if ready == 0 then
      if t.holes then
        call('UNLINK', readyKey(name, 1), readyKey(name, 2), readyKey(name, 3))
      end
      if t.inLine then
        call('LREM', turns, '-1', name)
      end
      t.inLine, t.holes, t.credit = false, nil, nil
    end
    local text = describe(t)
    if text == '0 0 0 0 0' then
      gone[#gone + 1] = t.stored and name or nil
    elseif text ~= t.stored then
      changed[#changed + 1] = name
      changed[#changed + 1] = text
      if ready ~= t.wasReady or not t.stored then
        backlogs[#backlogs + 1] = int(ready)
        backlogs[#backlogs + 1] = name
      end
    end
    tally('ready', ready - t.wasReady)
  end
  variadic('HSET', roll, changed)
  variadic('HDEL', roll, gone)
  variadic('ZADD', prefix .. 'backlogs', backlogs)
  variadic('ZREM', prefix .. 'backlogs', gone)
  for total, n in pairs(totals) do
    if n ~= 0 then
      call('HINCRBY', state, total, int(n))
    end
    if n > 0 and (total == 'done' or total == 'failed') then
      local minute = prefix .. 'minute:' .. int(clock() / 60e6)
      if redis.pcall('HINCRBY', minute, total, int(n)) == n then
        call('PEXPIRE', minute, ttl(3600e6))
      end
    end
  end
  tenants, totals = {}, {}
end
