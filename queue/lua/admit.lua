-- Stores new jobs. admit gathers them by lane, and commit writes all records
-- with one command and each lane with another.

local parsed, records, groups = {}, {}, {}

-- parseTerms reads "<time or 0> <delay> <keys>".
local function parseTerms(text)
  local at, delay, uniqueKey, onceKey, keep = match(text, '^(%S+) (%d+) ([^,]*),?([^,]*),?(%d*)$')
  local start = (at == '0' and clock() or at) + delay
  at = at == '0' and int(start) or at
  -- The head is a record's first four fields: nothing lost, nothing used, the
  -- time, and no error.
  local terms = {start = start, head = '1:01:0' .. #at .. ':' .. at .. '0:'}
  if keep ~= '' then
    terms.uniqueKey, terms.onceKey, terms.keep = uniqueKey ~= '' and uniqueKey, onceKey ~= '' and onceKey, keep + 0
  end
  parsed[text] = terms
  return terms
end

local function gather(i, id, lane, terms, body)
  local ready = terms.start <= clock()
  local group = ready and groups[lane]
  if not group then
    group = {lane = lane, start = not ready and terms.start, ids = {id}, calls = {i}}
    groups[#groups + 1] = group
    if ready then
      groups[lane] = group
    end
  else
    local n = #group.ids + 1
    group.ids[n], group.calls[n] = id, i
  end
  local at = #records
  records[at + 1], records[at + 2] = id, terms.head .. body
end

-- commit rejects the calls whose jobs it cannot store, and returns whether it
-- stored all. Its first write grows memory, so a full server refuses it.
local function commit()
  local written, refusal = pcall(variadic, 'HSET', jobs, records)
  local whole = true
  for _, group in ipairs(groups) do
    local ok, failure = written, refusal
    if written and group.start then
      ok, failure = pcall(schedule, group.lane, group.ids[1], group.start)
    elseif written then
      ok, failure = pcall(makeReady, 'RPUSH', group.lane, group.ids)
    end
    if not ok then
      whole = false
      variadic('HDEL', jobs, written and group.ids or {})
      for _, i in ipairs(group.calls) do
        reject(i, failure)
      end
    end
  end
  records, groups = {}, {}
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
