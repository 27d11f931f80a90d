-- Edits keep one rule: a destination is a route or a reserved path, never a
-- redirect. So no chain or loop can form.
--
-- Each spelling of a reserved path, such as /files/Menu.pdf, is a destination of
-- its own. Unless it is the canonical one, its id starts with the digest of the
-- canonical path, so that a write to that path finds it.
local prefix, read, write = import 'redis'
local spend = import 'batch'
local adopt = import 'settings'
local pathsKey, indexKey, prefixesKey, destinationsKey = import 'table'
local redirectRecord, redirectOf, isPrefix, destination = import 'table'

local arrivalsKey = prefix .. 'arrivals'
local sourcesKey = prefix .. 'sources'

-- How many redirects one call moves or deletes.
local step = 100

-- sourcesOf returns up to limit paths that redirect to the ids that begin with start.
local function sourcesOf(start, limit)
  -- '~' sorts after every byte of an id, and after the '/' that starts a path.
  local found = read('ZRANGEBYLEX', sourcesKey, '[' .. start, '(' .. start .. '~', 'LIMIT', '0', limit)
  for i = 1, #found do
    found[i] = string.match(found[i], '/.*')
  end
  return found
end

local function isDestination(path, digest)
  return read('HEXISTS', arrivalsKey, path) == 1 or #sourcesOf(digest, 1) > 0
end

-- leadingTo returns the paths that redirect to any spelling of path: all, or more than a step.
local function leadingTo(path, digest)
  local id = read('HGET', arrivalsKey, path)
  local leading = id and sourcesOf(id, step + 1) or {}
  for _, source in ipairs(sourcesOf(digest, step + 1)) do
    table.insert(leading, source)
  end
  return leading
end

local function placeDestination(id, path)
  write('HSET', destinationsKey, id, path)
  write('HSET', arrivalsKey, path, id)
end

-- dropSource notes that path no longer redirects to id. A destination goes with its last source.
local function dropSource(id, path)
  write('ZREM', sourcesKey, id .. path)
  if #sourcesOf(id, 1) == 0 then
    write('HDEL', arrivalsKey, destination(id))
    write('HDEL', destinationsKey, id)
  end
end

-- store gives path a record, in place of whatever it had.
local function store(path, record, asPrefix)
  local replaced = read('HGET', pathsKey, path)
  spend(15, #path + #record + #(replaced or ''))
  write('HSET', pathsKey, path, record)
  write('ZADD', indexKey, '0', path)
  adopt()
  write(asPrefix and 'SADD' or 'SREM', prefixesKey, path)
  local _, id = redirectOf(record)
  local _, formerID = redirectOf(replaced)
  if id then
    write('ZADD', sourcesKey, '0', id .. path)
  end
  if formerID and formerID ~= id then
    dropSource(formerID, path)
  end
end

-- finalTarget returns where a redirect to the path `to` ends and the id of that
-- destination, or nil if nowhere. spelling is '' unless `to` is reserved.
local function finalTarget(to, spelling, spareID)
  local record = read('HGET', pathsKey, to)
  spend(5, #(record or ''))
  local _, id = redirectOf(record)
  if id then
    return destination(id), id
  elseif record or spelling ~= '' then
    local target = spelling ~= '' and spelling or to
    return target, read('HGET', arrivalsKey, target) or spareID
  end
end

-- repoint sends a step of the redirects at `leading` to id, and says whether more are left.
local function repoint(leading, id)
  for i = 1, math.min(#leading, step) do
    local status = redirectOf(read('HGET', pathsKey, leading[i]))
    store(leading[i], redirectRecord(status, id), isPrefix(leading[i]))
  end
  return #leading > step
end

return {arrivalsKey, step, sourcesOf, isDestination, leadingTo, placeDestination, dropSource, store, finalTarget, repoint}
