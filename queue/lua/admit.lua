-- Stores new jobs. admit gathers them by lane, and commit writes all records
-- with one command and each lane with another.

-- records has the id and record of each job, and owners its call and group.
local parsed, records, owners, groups, n = {}, {}, {}, {}, 0

-- parseTerms reads "<time or 0> <delay> <keys>".
local function parseTerms(text)
  local at, delay, uniqueKey, onceKey, keep = match(text, '^(%S+) (%d+) ([^,]*),?([^,]*),?(%d*)$')
  local start = (at == '0' and clock() or at) + delay
  at = at == '0' and int(start) or at
  -- The head is a record's first four fields: nothing lost, nothing used, the
  -- time, and no error.
  local terms = {start = start, ready = start <= clock(), head = '1:01:0' .. #at .. ':' .. at .. '0:'}
  if keep ~= '' then
    terms.uniqueKey, terms.onceKey, terms.keep = uniqueKey ~= '' and uniqueKey, onceKey ~= '' and onceKey, keep + 0
  end
  parsed[text] = terms
  return terms
end

-- A group is the ids of a lane's ready jobs, or that of one scheduled job.
local function gather(i, id, lane, terms, body)
  local group = terms.ready and groups[lane]
  if group then
    group[#group + 1] = id
  else
    group = {id, lane = lane, start = not terms.ready and terms.start}
    groups[#groups + 1] = group
    if terms.ready then
      groups[lane] = group
    end
  end
  n = n + 2
  records[n - 1], records[n], owners[n - 1], owners[n] = id, terms.head .. body, i, group
end

-- commit rejects the calls whose jobs it cannot store, and returns whether it
-- stored all. Its first write grows memory, so a full server refuses it.
local function commit()
  local written, refusal = pcall(variadic, 'HSET', jobs, records)
  local whole = written
  for i = 1, written and #groups or 0 do
    local group, ok, failure = groups[i], nil, nil
    if group.start then
      ok, failure = pcall(schedule, group.lane, group[1], group.start)
    else
      ok, failure = pcall(makeReady, 'RPUSH', group.lane, group)
    end
    if not ok then
      whole, group.failure = false, failure
    end
  end
  for at = 2, whole and 0 or n, 2 do
    if not written then
      reject(owners[at - 1], refusal)
    elseif owners[at].failure then
      call('HDEL', jobs, records[at - 1])
      reject(owners[at - 1], owners[at].failure)
    end
  end
  records, owners, groups, n = {}, {}, {}, 0
  return whole
end

-- admitKeyed stores a job that has a unique or an idempotency key, at once, so
-- that no later call is told that it duplicates a job which then fails.
local function admitKeyed(i, id, lane, terms, body)
  local once = terms.onceKey and prefix .. 'once:' .. terms.onceKey
  local twin = once and (call('HGET', unique, terms.onceKey) or recall(once))
  if twin then
    return twin
  end
  local mark
  if terms.uniqueKey then
    twin, mark = holderOf(lane, terms.uniqueKey)
  end
  if twin then
    if once then
      -- A retry of this call is a duplicate too, even once that job has ended.
      remember(once, twin, terms.keep)
    end
    return twin
  end
  commit()
  gather(i, id, lane, terms, body)
  if commit() then
    if terms.uniqueKey then
      call('HSET', unique, terms.uniqueKey, id .. mark)
    end
    if once then
      call('HSET', unique, terms.onceKey, id)
    end
  end
  return false
end

-- admit takes the job of call i, whose body is its record from the fifth field
-- on. It returns the id of the job that this one duplicates, or false.
local function admit(i, id, lane, text, body)
  local terms = parsed[text] or parseTerms(text)
  if not terms.keep then
    gather(i, id, lane, terms, body)
    return false
  end
  local ok, twin = pcall(admitKeyed, i, id, lane, terms, body)
  if not ok then
    reject(i, twin)
  end
  return ok and twin
end
