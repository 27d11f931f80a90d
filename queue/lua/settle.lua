-- Takes jobs out of a worker's hands. The worker's hash maps each job that it
-- holds to "<number of the claim> <lane>", with " cancelled" once it is.

local workers = prefix .. 'workers'
local problem

-- attempt runs a step that one tenant's bad key must not turn into a failure of
-- the whole script. It returns false if the step fails, else its result or true.
local function attempt(step, ...)
  local ok, result = pcall(step, ...)
  if not ok then
    problem = reasonOf(result)
  end
  return ok and (result == nil or result)
end

local entries = {}

local function parseEntry(text)
  local entry = entries[text]
  if not entry then
    local claim, lane, cancelled = match(text, '^(%d+) ([123]%S+)(.*)')
    lane = lane or '2%'
    entry = {claim = claim, lane = lane, name = string.sub(lane, 2), cancelled = cancelled ~= ''}
    entries[text] = entry
  end
  return entry
end

local function stopRunning(entry)
  local t = tenant(entry.name)
  t.running = t.running > 0 and t.running - 1 or 0
  tally('running', -1)
end

-- finishDone ends the jobs in lines of "<id> <claim> <its keys>". A job that the
-- worker no longer holds under that claim goes to refused.
local function finishDone(hands, lines, refused)
  local ids, claims, keys, n = {}, {}, {}, 0
  for id, claim, held in string.gmatch(lines, '(%S+) (%d+) (%S*)\n') do
    n = n + 1
    ids[n], claims[n], keys[n] = id, claim, held
  end
  local found, done = variadic('HMGET', hands, ids), {}
  for i = 1, n do
    local entry = found[i] and parseEntry(found[i])
    if entry and entry.claim == claims[i] then
      done[#done + 1] = ids[i]
      stopRunning(entry)
      if keys[i] ~= '' then
        release(ids[i], keys[i])
      end
    else
      refused[#refused + 1] = ids[i] .. claims[i]
    end
  end
  variadic('HDEL', hands, done)
  variadic('HDEL', jobs, done)
  tally('done', #done)
end

-- putBack sends a job that was running to the front of its lane ('back', or
-- 'lost' with its worker), to wait ('later', or 'retry' after a failure), or to
-- 'dead'.
local function putBack(hands, id, entry, fate, delay, used, message)
  call('HDEL', hands, id)
  stopRunning(entry)
  if entry.cancelled then
    discard(id)
    return
  end
  local head, record
  if fate ~= 'back' and fate ~= 'later' then
    head, record = load(id)
  end
  if head and fate == 'lost' then
    head[LOST] = int(math.min(head[LOST] + 1, 9))
    store(id, head, record)
  elseif head then
    head[USED], head[ERROR] = used, message
    store(id, head, record)
    tally('failed', 1)
  end
  local placed = false
  if fate == 'back' or fate == 'lost' then
    placed = attempt(makeReady, 'LPUSH', entry.lane, {id})
  elseif fate ~= 'dead' then
    placed = attempt(schedule, entry.lane, id, clock() + delay)
  end
  if not placed then
    attempt(bury, entry.lane, id, head or load(id))
  end
end

-- finishOthers takes a packed list of id, claim, fate, delay, attempts used and error.
local function finishOthers(hands, packed, refused)
  local list = split(packed)
  -- Backwards, so that jobs handed to the front keep their order.
  for i = #list - 5, 1, -6 do
    local id, found = list[i], call('HGET', hands, list[i])
    local entry = found and parseEntry(found)
    local held = entry and entry.claim == list[i + 1]
    if held then
      putBack(hands, id, entry, unpack(list, i + 2, i + 5))
    end
    if not held or entry.cancelled then
      refused[#refused + 1] = id .. list[i + 1]
    end
  end
end

-- reap takes back the jobs of workers whose leases have ended, as far as the
-- budget goes, and says whether some are left.
local function reap()
  local lapsed = call('ZRANGEBYSCORE', workers, '-inf', int(clock()), 'LIMIT', '0', '20')
  for _, worker in ipairs(lapsed) do
    local hands = prefix .. 'worker:' .. worker
    local ids = attempt(call, 'HKEYS', hands) or {}
    table.sort(ids)
    for i = #ids, 1, -1 do
      if string.sub(ids[i], 1, 1) ~= '.' then
        putBack(hands, ids[i], parseEntry(call('HGET', hands, ids[i])), 'lost')
        if not spend(10) then
          return true
        end
      end
    end
    call('DEL', hands)
    call('ZREM', workers, worker)
  end
  return #lapsed == 20
end

local function promoteTenant(name, most)
  local scheduled = prefix .. 'scheduled:' .. name
  local members = call('ZRANGEBYSCORE', scheduled, '-inf', int(clock()), 'LIMIT', '0', most)
  local byPriority = {['1'] = {}, ['2'] = {}, ['3'] = {}}
  for _, member in ipairs(members) do
    table.insert(byPriority[string.sub(member, -1)] or byPriority['2'], member)
  end
  for priority, group in pairs(byPriority) do
    if #group > 0 then
      local ids = {}
      for i = 1, #group do
        ids[i] = string.sub(group[i], 1, -2)
      end
      makeReady('RPUSH', priority .. name, ids)
      tally('scheduled', -variadic('ZREM', scheduled, group))
    end
  end
  findDue(name)
end

-- promote makes up to 500 due jobs ready, shared among tenants so that none
-- waits for another's flood. It returns when the next is due, if any.
local function promote()
  local first = call('ZRANGE', due, '0', '0', 'WITHSCORES')[2]
  if first and first + 0 <= clock() then
    local names = call('ZRANGEBYSCORE', due, '-inf', int(clock()), 'LIMIT', '0', '50')
    for _, name in ipairs(names) do
      if not attempt(promoteTenant, name, int(500 / #names)) then
        call('ZADD', due, int(clock() + 10e6), name)
      end
    end
    first = call('ZRANGE', due, '0', '0', 'WITHSCORES')[2]
  end
  return first and first + 0
end
