-- The tenants' bookkeeping. A script reads each tenant once, changes it in memory,
-- and ends with save. Tenants that have a job to start stand in line in `turns`.
local read, write, variadic, attempt = import 'redis'
local clock, int, ttl = import 'clock'
local wake = import 'batch'
local stateKey, tenantsKey, turnsKey, backlogsKey, readyKey, minuteKey = import 'keys'

-- The tenants that the script has read, in order and by name.
local loaded = {}

-- What the script adds to the shard's counters, by name.
local totals = {}

local function tally(counter, n)
  totals[counter] = (totals[counter] or 0) + n
end

-- parseTenant returns a tenant's numbers. The first three count its ready jobs by
-- priority. inLine says that it is in turns. paused, cap and weight are its settings,
-- credit is what is left of its turn, and holes counts the ids of cancelled jobs
-- that are still in its lists.
local function parseTenant(name, stored)
  local high, normal, low, running, inLine, rest = 0, 0, 0, 0, '0', ''
  if stored then
    high, normal, low, running, inLine, rest = string.match(stored, '^(%d+) (%d+) (%d+) (%d+) ([01])(.*)')
  end
  if not high then
    -- The lists are the truth, so a corrupt count strands no job.
    high, normal, low = read('LLEN', readyKey(name, 1)), read('LLEN', readyKey(name, 2)), read('LLEN', readyKey(name, 3))
    running, rest = 0, ''
  end
  high, normal, low = high + 0, normal + 0, low + 0
  local t = {high, normal, low, running = running + 0, inLine = inLine == '1',
    name = name, stored = stored, wasReady = high + normal + low}
  if rest ~= '' then
    for word, n in string.gmatch(rest, ' (%l+)=(%d+)') do
      t[word] = n + 0
    end
  end
  return t
end

local function tenant(name)
  local t = loaded[name]
  if not t then
    t = parseTenant(name, read('HGET', tenantsKey, name))
    loaded[name], loaded[#loaded + 1] = t, t
  end
  return t
end

-- tenantText is what parseTenant reads.
local function tenantText(t)
  local text = string.format(t.inLine and '%d %d %d %d 1' or '%d %d %d %d 0', t[1], t[2], t[3], t.running)
  if t.paused or t.cap or t.weight or t.credit or t.holes then
    for _, word in ipairs({'paused', 'cap', 'weight', 'credit', 'holes'}) do
      text = t[word] and string.format('%s %s=%d', text, word, t[word]) or text
    end
  end
  return text
end

-- startable returns how many of a tenant's jobs could start now.
local function startable(t)
  local ready = t[1] + t[2] + t[3]
  if t.paused then
    return 0
  end
  return t.cap and math.min(ready, t.cap - t.running) or ready
end

-- standInLine adds to turns, with RPUSH or LPUSH, those of a list of tenants that can
-- be served and are not there yet. It returns whether there were any.
local function standInLine(command, list)
  local names
  for i = 1, #list do
    local t = list[command == 'LPUSH' and #list + 1 - i or i]
    if not t.inLine and startable(t) > 0 then
      t.inLine, names = true, names or {}
      names[#names + 1] = t.name
    end
  end
  if names then
    variadic(write, command, turnsKey, names)
  end
  return names ~= nil
end

-- saveBusy stores a list of tenants that have jobs or settings.
local function saveBusy(list)
  if standInLine('RPUSH', list) then
    wake('work')
  end
  local texts, backlogs, added = {}, {}, 0
  for i = 1, #list do
    local t = list[i]
    local text, ready = tenantText(t), t[1] + t[2] + t[3]
    if text ~= t.stored then
      texts[#texts + 1], texts[#texts + 2] = t.name, text
    end
    if ready ~= t.wasReady or not t.stored then
      backlogs[#backlogs + 1], backlogs[#backlogs + 2] = int(ready), t.name
    end
    added = added + ready - t.wasReady
  end
  variadic(write, 'HSET', tenantsKey, texts)
  variadic(write, 'ZADD', backlogsKey, backlogs)
  if added ~= 0 then
    write('HINCRBY', stateKey, 'ready', int(added))
  end
end

-- leaveLine clears up after a tenant that has no ready job left.
local function leaveLine(t)
  if t.holes then
    write('UNLINK', readyKey(t.name, 1), readyKey(t.name, 2), readyKey(t.name, 3))
  end
  if t.inLine then
    write('LREM', turnsKey, '-1', t.name)
  end
  t.inLine, t.holes, t.credit = false, nil, nil
end

local function countInMinute(counter, n)
  local key = minuteKey(clock())
  if write('HINCRBY', key, counter, int(n)) == n then
    write('PEXPIRE', key, ttl(3600e6))
  end
end

-- save stores the tenants and counters that changed, and forgets those that are idle.
local function save()
  local busy, idle = {}, {}
  for _, t in ipairs(loaded) do
    local hasReady = t[1] + t[2] + t[3] > 0
    if not hasReady then
      leaveLine(t)
    end
    if hasReady or t.running > 0 or t.paused or t.cap or t.weight then
      busy[#busy + 1] = t
    elseif t.stored then
      idle[#idle + 1] = t.name
      tally('ready', -t.wasReady)
    end
  end
  local counters = totals
  loaded, totals = {}, {}
  saveBusy(busy)
  variadic(write, 'HDEL', tenantsKey, idle)
  variadic(write, 'ZREM', backlogsKey, idle)
  for counter, n in pairs(counters) do
    if n ~= 0 then
      write('HINCRBY', stateKey, counter, int(n))
    end
    if n > 0 and (counter == 'done' or counter == 'failed') then
      attempt(countInMinute, counter, n) -- the history is not worth a failure
    end
  end
end

return {loaded, tally, parseTenant, tenant, startable, standInLine, saveBusy, save}
