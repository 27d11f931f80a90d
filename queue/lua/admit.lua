-- admit stores new jobs. Each has an id, a body (the record from its fifth
-- field on) and terms: "<lane> <time or 0> <delay> <its keys>". It returns, for
-- each, false, or the id of the job that it duplicates, or {failure}.
local function admit(n, job)
  local now = clock()
  local parsed, taken, outcomes, records, lanes, keyed, aliases = {}, {}, {}, {}, {}, {}, {}

  local function holder(key)
    return key ~= '' and (taken[key] or call('HGET', unique, key))
  end

  for i = 1, n do
    local id, text, body = job(i)
    local terms = parsed[text]
    if not terms then
      local lane, at, delay, uniqueKey, onceKey, keep = match(text, '^(%S+) (%S+) (%d+) ([^,]*),?([^,]*),?(%d*)$')
      local start = (at == '0' and now or at) + delay
      at = at == '0' and int(start) or at
      terms = {lane, start, '1:01:0' .. #at .. ':' .. at .. '0:', uniqueKey, onceKey, keep}
      parsed[text] = terms
    end
    local lane, uniqueKey, onceKey, twin = terms[1], terms[4], terms[5], false
    if uniqueKey ~= '' or onceKey ~= '' then
      twin = holder(onceKey) or onceKey ~= '' and recall(prefix .. 'once:' .. onceKey)
      if not twin then
        twin = holder(uniqueKey)
        if twin and onceKey ~= '' then
          aliases[#aliases + 1] = {onceKey, twin, terms[6] + 0}
        elseif not twin then
          taken[uniqueKey] = id
        end
        taken[onceKey] = twin or id
      end
    end
    outcomes[i] = twin
    if not twin then
      records[#records + 1] = id
      records[#records + 1] = terms[3] .. body
      local group = terms[2] <= now and lanes[lane]
      if not group then
        group = {lane = lane, start = terms[2], ids = {}, calls = {}}
        lanes[#lanes + 1] = group
        lanes[lane] = terms[2] <= now and group or lanes[lane]
      end
      group.ids[#group.ids + 1], group.calls[#group.calls + 1] = id, i
      keyed[i] = (uniqueKey ~= '' or onceKey ~= '') and terms or nil
    end
  end

  -- The first write grows memory, so a full server refuses the whole batch.
  variadic('HSET', jobs, records)
  for _, group in ipairs(lanes) do
    local ok, failure
    if group.start <= now then
      ok, failure = pcall(makeReady, 'RPUSH', group.lane, group.ids)
    else
      ok, failure = pcall(schedule, group.lane, group.ids[1], group.start)
    end
    for j, i in ipairs(group.calls) do
      if not ok then
        call('HDEL', jobs, group.ids[j])
        outcomes[i] = {failure}
      elseif keyed[i] then
        for field = 4, 5 do
          if keyed[i][field] ~= '' then
            call('HSET', unique, keyed[i][field], group.ids[j])
          end
        end
      end
    end
  end
  -- A retry of a duplicate is a duplicate too, even once the first job has ended.
  for _, alias in ipairs(aliases) do
    remember(prefix .. 'once:' .. alias[1], alias[2], alias[3])
  end
  flush()
  return outcomes
end
