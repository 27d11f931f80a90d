-- Hands jobs to a worker. Each tenant in line takes as many jobs as its weight, and
-- goes to the back.
local read, write, variadic = import 'redis'
local clock, int = import 'clock'
local spend = import 'batch'
local jobsKey, turnsKey, readyKey = import 'keys'
local lostLeases, sizeOfJob, idOfReady, heldValue = import 'encodings'
local tally, tenant, startable, standInLine = import 'tenants'
local schedule = import 'waiting'
local tolerate = import 'problems'

-- A job that has lost so many leases is a suspect. A worker gets only one of those at
-- a time, so that the one that kills workers does not take the others with it.
local suspectAfter = 2

-- callTenants takes up to n tenants out of the line. It also says whether that was all.
local function callTenants(n)
  local names, called = write('LPOP', turnsKey, int(n)) or {}, {}
  for _, name in ipairs(names) do
    local t = tolerate(tenant, name)
    if t then
      t.inLine = false
      called[#called + 1] = t
    end
  end
  spend(4 * #names)
  return called, #names < n
end

-- share divides want among the tenants in line. It returns those that get some,
-- with the number in quota, and those that belong at the front and at the back.
local function share(want)
  local served, front, back, at, lineIsEmpty = {}, {}, {}, 1, false
  while want > 0 do
    local t = front[at]
    if t then
      local quota, credit = t.quota or 0, t.credit or t.weight or 1
      local left = startable(t) - quota
      local alone = lineIsEmpty and #front == 1 and not back[1]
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
      if n <= 0 and not spend(0) then
        break
      end
    elseif not lineIsEmpty then
      at, front, lineIsEmpty = 1, callTenants(want)
    elseif back[1] then
      front, back, at = back, {}, 1
    else
      break
    end
  end
  return served, {unpack(front, at)}, back
end

-- pop appends up to n ids from a lane, as far as the budget for bytes goes.
local function pop(t, priority, n, ids)
  local key, before = readyKey(t.name, priority), #ids
  local popped = tolerate(write, 'LPOP', key, int(n)) or {}
  if #popped < n then
    t[priority] = #popped
  end
  for i = 1, #popped do
    local id = idOfReady(popped[i])
    local size = sizeOfJob(id)
    if size > 0 and not spend(0, size) and #ids > 0 then
      for j = #popped, i, -1 do
        write('LPUSH', key, popped[j])
      end
      break
    end
    ids[before + i] = id
  end
  return #ids - before
end

-- popQuotas takes each tenant's quota from its lanes. It returns the ids, the runs of
-- them that are from one lane, and the tenants whose job was too large for this claim.
local function popQuotas(served)
  local ids, runs, passed = {}, {}, {}
  for _, t in ipairs(served) do
    local before = #ids
    for priority = 1, 3 do
      local n = math.min(t.quota, t[priority])
      if n > 0 then
        t.quota = t.quota - n
        local got = pop(t, priority, n, ids)
        runs[#runs + 1] = {t, priority, got}
        if got < n then
          break
        end
      end
    end
    passed[#passed + 1] = #ids == before and t or nil
  end
  return ids, runs, passed
end

-- claim takes up to want jobs for the worker with the hash key, and returns their
-- ids and records.
local function claim(key, number, want, takesSuspect)
  local served, front, back = share(want)
  local ids, runs, passed = popQuotas(served)
  local records, claimed, held, at, n = variadic(read, 'HMGET', jobsKey, ids), {}, {}, 0, 0
  for _, run in ipairs(runs) do
    local t, priority, length = unpack(run)
    local lane = priority .. t.name
    local value = heldValue(number, lane)
    for i = at + 1, at + length do
      local record = records[i]
      if record then
        t[priority] = math.max(t[priority] - 1, 0)
        local suspect = lostLeases(record) >= suspectAfter
        local postponed = suspect and not takesSuspect and tolerate(schedule, lane, ids[i], clock() + 1e6)
        if not postponed then
          takesSuspect = takesSuspect and not suspect
          t.running, n = t.running + 1, n + 2
          held[n - 1], held[n], claimed[n - 1], claimed[n] = ids[i], value, ids[i], record
        end
      elseif t.holes then
        t.holes = t.holes > 1 and t.holes - 1 or nil
      end
    end
    at = at + length
  end
  variadic(write, 'HSET', key, held)
  tally('running', n / 2)
  standInLine('LPUSH', front)
  standInLine('LPUSH', passed)
  standInLine('RPUSH', back)
  return claimed
end

return {claim}
