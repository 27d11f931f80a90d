-- Jobs that wait: in a ready list, or scheduled.
local read, write, variadic = import 'redis'
local clock, int = import 'clock'
local wake, spend = import 'batch'
local dueKey, turnsKey, readyKey, scheduledKey = import 'keys'
local parseLane, readyStamp, scheduledMember, parseScheduled = import 'encodings'
local tally, tenant = import 'tenants'

-- makeReady puts ids at the back of a lane with RPUSH, or its front with LPUSH.
local function makeReady(command, lane, ids)
  local name, priority = parseLane(lane)
  local t, stamp, entries = tenant(name), readyStamp(), {}
  for i = 1, #ids do
    entries[i] = ids[i] .. stamp
  end
  write(command, readyKey(name, priority), unpack(entries))
  t[priority + 0] = t[priority + 0] + #ids
end

local function schedule(lane, id, time)
  local name, priority = parseLane(lane)
  write('ZADD', scheduledKey(name), int(time), scheduledMember(id, priority))
  tally('scheduled', 1)
  -- Workers learn of later times when they poll.
  if write('ZADD', dueKey, 'LT', 'CH', int(time), name) == 1 and time < clock() + 2e6 then
    wake('work')
  end
end

-- noteNextDue notes when a tenant's next scheduled job is due.
local function noteNextDue(name)
  local first = read('ZRANGE', scheduledKey(name), '0', '0', 'WITHSCORES')
  if first[1] then
    write('ZADD', dueKey, first[2], name)
  else
    write('ZREM', dueKey, name)
  end
end

local function unschedule(lane, id)
  local name, priority = parseLane(lane)
  write('ZREM', scheduledKey(name), scheduledMember(id, priority))
  tally('scheduled', -1)
  noteNextDue(name)
end

-- promoteTenant makes some of a tenant's due jobs ready.
local function promoteTenant(name, most)
  local members = read('ZRANGEBYSCORE', scheduledKey(name), '-inf', int(clock()), 'LIMIT', '0', most)
  local byPriority = {['1'] = {}, ['2'] = {}, ['3'] = {}}
  for _, member in ipairs(members) do
    local _, priority = parseScheduled(member)
    table.insert(byPriority[priority] or byPriority['2'], member)
  end
  for priority, group in pairs(byPriority) do
    if #group > 0 then
      local ids = {}
      for i = 1, #group do
        ids[i] = parseScheduled(group[i])
      end
      makeReady('RPUSH', priority .. name, ids)
      tally('scheduled', -variadic(write, 'ZREM', scheduledKey(name), group))
    end
  end
  noteNextDue(name)
  return #members
end

-- spendOnLine counts the search of turns that save makes for a tenant that has
-- lost its last ready job.
local function spendOnLine(t)
  if t.inLine and t[1] + t[2] + t[3] == 0 then
    spend(read('LLEN', turnsKey) / 64)
  end
end

return {makeReady, schedule, unschedule, promoteTenant, spendOnLine}
