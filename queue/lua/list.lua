-- Reads a page of the jobs in one state. They come from numbered sources, such as
-- each tenant's three lists or each worker's hash.
--
-- Call   state, tenant or '', source, offset in it, how many
-- Reply  the next source or -1, the next offset, then each job's id, tenant, time
--        or 0, and record
local read = import 'redis'
local batch, spend = import 'batch'
local jobsKey, backlogsKey, dueKey, workersKey, allDeadKey, readyKey, scheduledKey, deadKey, workerKey = import 'keys'
local idOfReady, secondOfReady, parseScheduled, parseDead, isJobField, parseHeld = import 'encodings'
local checkPlace = import 'place'

-- Each of these returns a range of {id, tenant, time} from a source, or nil after
-- the last source.
local sources = {}

local function tenantAt(only, command, key, rank)
  if only ~= '' then
    return rank == 0 and only
  end
  return read(command, key, rank, rank)[1]
end

function sources.ready(only, source, from, to)
  local name = tenantAt(only, 'ZREVRANGE', backlogsKey, math.floor(source / 3))
  local found = name and read('LRANGE', readyKey(name, source % 3 + 1), from, to)
  for i, entry in ipairs(found or {}) do
    found[i] = {idOfReady(entry), name, (secondOfReady(entry) or 0) * 1e6}
  end
  return found
end

local function scored(command, key, from, to, parse)
  local rows, found = read(command, key, from, to, 'WITHSCORES'), {}
  for i = 1, #rows, 2 do
    local id, name = parse(rows[i])
    found[#found + 1] = {id, name, rows[i + 1] + 0}
  end
  return found
end

function sources.scheduled(only, source, from, to)
  local name = tenantAt(only, 'ZRANGE', dueKey, source)
  return name and scored('ZRANGE', scheduledKey(name), from, to, function(member)
    return parseScheduled(member), name
  end)
end

function sources.dead(only, source, from, to)
  return source == 0 and scored('ZREVRANGE', only == '' and allDeadKey or deadKey(only), from, to, function(member)
    local id, name = parseDead(member)
    return id, only == '' and name or only
  end)
end

local workers

function sources.running(only, source, from, to)
  if not workers then
    workers = read('ZRANGE', workersKey, '0', '-1')
    table.sort(workers)
  end
  if not workers[source + 1] then
    return nil
  end
  local fields, ids, names, found = read('HGETALL', workerKey(workers[source + 1])), {}, {}, {}
  for i = 1, #fields, 2 do
    local name = isJobField(fields[i]) and parseHeld(fields[i + 1]).name
    if name and (only == '' or name == only) then
      ids[#ids + 1], names[fields[i]] = fields[i], name
    end
  end
  spend(#fields / 2)
  table.sort(ids)
  for i = from + 1, math.min(to + 1, #ids) do
    found[#found + 1] = {ids[i], names[ids[i]], 0}
  end
  return found
end

return batch(function(state, only, source, offset, n)
  local result = {0, 0}
  source, offset, n = source + 0, offset + 0, n + 0
  repeat
    local want = math.min(n, 200)
    local found = sources[state](only, source, offset, offset + want - 1)
    if not found then
      source = -1
      break
    end
    local passed = 0
    for _, job in ipairs(found) do
      local record = read('HGET', jobsKey, job[1])
      passed = passed + 1
      if record then
        local at = #result
        result[at + 1], result[at + 2], result[at + 3], result[at + 4] = job[1], job[2], job[3], record
        n = n - 1
      end
      if not spend(4, #(record or '')) then
        break
      end
    end
    offset = offset + passed
    if passed == #found and #found < want then
      source, offset = source + 1, 0
    end
  until n == 0 or not spend(3)
  result[1], result[2] = source, offset
  return result
end, checkPlace)
