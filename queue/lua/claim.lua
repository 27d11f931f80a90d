-- Hands jobs to a worker. Tenants that have a job to start stand in line in
-- turns. Each takes as many jobs as its weight, and goes to the back.

-- share divides want among the tenants in line. It returns those that get some,
-- with the number in quota, and those that belong at the front and at the back.
local function share(want)
  local served, front, back, at, drained = {}, {}, {}, 1, false
  while want > 0 do
    if not front[at] and not drained then
      local names = call('LPOP', turns, int(want)) or {}
      front, at, drained = {}, 1, #names < want
      for _, name in ipairs(names) do
        local t = attempt(tenant, name)
        if t then
          t.inLine = false
          front[#front + 1] = t
        end
      end
      spend(4 * #names)
    elseif not front[at] then
      if not back[1] then
        break
      end
      front, back, at = back, {}, 1
    else
      local t = front[at]
      local quota, credit = t.quota or 0, t.credit or t.weight or 1
      local left = room(t) - quota
      local alone = drained and #front == 1 and not back[1]
      local n = math.min(left, want, alone and want or credit)
      if n > 0 then
        served[#served + 1] = quota == 0 and t or nil
        t.quota, want = quota + n, want - n
      end
      t.credit = n < left and n < credit and credit - n or nil
      if not t.credit then
        at = at + 1
        back[#back + 1] = n < left and t or nil
      end
      -- Tenants that were paused in line leave it here, a bounded number at a time.
      if n <= 0 and budget <= 0 then
        break
      end
    end
  end
  return served, {unpack(front, at)}, back
end

-- pop appends up to n ids from a lane, as far as the budget for bytes goes. The
-- last letter of an id gives its record's size, from 'a' for 1 KiB in powers of two.
local function pop(t, priority, n, ids)
  local key, before = readyKey(t.name, priority), #ids
  local popped = attempt(call, 'LPOP', key, int(n)) or {}
  if #popped < n then
    t[priority] = #popped
  end
  for i, entry in ipairs(popped) do
    local id = string.sub(entry, 1, idEnd)
    local size = (string.byte(id, -1) or 0) - 97
    if size > 0 and not spend(0, 1024 * 2 ^ size) and #ids > 0 then
      for j = #popped, i, -1 do
        call('LPUSH', key, popped[j])
      end
      break
    end
    ids[before + i] = id
  end
  return #ids - before
end

-- claim takes up to want jobs, and returns their ids and records. A job that has
-- lost two leases is a suspect, and a worker gets only one of those at a time,
-- so that the one that kills workers does not take the others with it.
local function claim(hands, number, want, takesSuspect)
  local served, front, back = share(want)
  local ids, lanes, passed = {}, {}, {}
  for _, t in ipairs(served) do
    local before = #ids
    for priority = 1, 3 do
      local n = math.min(t.quota, t[priority])
      if n > 0 then
        t.quota = t.quota - n
        local got = pop(t, priority, n, ids)
        lanes[#lanes + 1] = {t, priority, got}
        if got < n then
          break
        end
      end
    end
    -- A tenant whose job was too large for this claim is first in the next.
    passed[#passed + 1] = #ids == before and t or nil
  end

  local records, claimed, held, at, n = variadic('HMGET', jobs, ids), {}, {}, 0, 0
  for _, taken in ipairs(lanes) do
    local t, priority = taken[1], taken[2]
    local lane = priority .. t.name
    local entry = number .. ' ' .. lane
    for i = at + 1, at + taken[3] do
      local record = records[i]
      if record then
        t[priority] = math.max(t[priority] - 1, 0)
        local suspect = (string.byte(record, 3) or 0) >= 50
        if not suspect or takesSuspect or not attempt(schedule, lane, ids[i], clock() + 1e6) then
          takesSuspect = takesSuspect and not suspect
          t.running, n = t.running + 1, n + 2
          held[n - 1], held[n], claimed[n - 1], claimed[n] = ids[i], entry, ids[i], record
        end
      elseif t.holes then
        t.holes = t.holes > 1 and t.holes - 1 or nil
      end
    end
    at = at + taken[3]
  end
  variadic('HSET', hands, held)
  tally('running', n / 2)
  standInLine('LPUSH', front)
  standInLine('LPUSH', passed)
  standInLine('RPUSH', back)
  return claimed
end
