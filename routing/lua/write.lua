-- What the scripts that write share. They keep one rule: a destination is a
-- route or a reserved path, never a redirect. So no chain or loop can form.
--
-- Each spelling of a reserved path, such as /files/Menu.pdf, is a destination of
-- its own. Unless it is the canonical one, its id starts with the SHA-1 of the
-- canonical path, so that a write to that path finds it.

local arrivals = prefix .. 'arrivals'
local sources = prefix .. 'sources'

-- How many redirects one call moves or deletes.
local step = 100

-- sourcesOf returns up to limit paths that redirect to the destinations whose
-- ids begin with start.
local function sourcesOf(start, limit)
  -- '~' sorts after every byte of an id, and after the '/' that starts a path.
  local found = call('ZRANGEBYLEX', sources, '[' .. start, '(' .. start .. '~', 'LIMIT', 0, limit)
  for i = 1, #found do
    found[i] = string.match(found[i], '/.*')
  end
  return found
end

-- leadingToSpellings is leadingTo for the other spellings of path alone.
local function leadingToSpellings(path)
  return sourcesOf(redis.sha1hex(path), step + 1)
end

local function isSpellingOf(path, id)
  return string.sub(id, 1, 40) == redis.sha1hex(path)
end

local function isDestination(path)
  return call('HEXISTS', arrivals, path) == 1 or #leadingToSpellings(path) > 0
end

-- leadingTo returns the paths that redirect to path: all, or more than a step.
local function leadingTo(path)
  local id = call('HGET', arrivals, path)
  local leading = id and sourcesOf(id, step + 1) or {}
  for _, source in ipairs(leadingToSpellings(path)) do
    leading[#leading + 1] = source
  end
  return leading
end

-- release clears up after the record that path used to have. A destination
-- goes with the last redirect to it.
local function release(path, record)
  local _, id = redirectOf(record)
  if not id then
    return
  end
  call('ZREM', sources, id .. path)
  if #sourcesOf(id, 1) == 0 then
    call('HDEL', arrivals, destination(id))
    call('HDEL', destinations, id)
  end
end

-- store gives path a record, in place of whatever it had.
local function store(path, record, asPrefix)
  local replaced = call('HGET', paths, path)
  spend(15, #path + #record + #(replaced or ''))
  call('HSET', paths, path, record)
  call('ZADD', index, 0, path)
  adopt()
  call(asPrefix and 'SADD' or 'SREM', prefixes, path)
  local _, id = redirectOf(record)
  local _, former = redirectOf(replaced)
  if id then
    call('ZADD', sources, 0, id .. path)
  end
  if id ~= former then
    release(path, replaced)
  end
end

local function redirectRecord(status, id)
  return '>' .. status .. ' ' .. id
end

local function arrive(id, path)
  call('HSET', destinations, id, path)
  call('HSET', arrivals, path, id)
end

-- finalTarget returns where a redirect to the path `to` ends and the id of that
-- destination, or nil if nowhere. spelling is '' unless `to` is reserved.
local function finalTarget(to, spelling, fresh)
  local record = call('HGET', paths, to)
  spend(5, #(record or ''))
  local _, id = redirectOf(record)
  if id then
    return destination(id), id
  end
  if spelling ~= '' and spelling ~= to then
    return spelling, call('HGET', arrivals, spelling) or redis.sha1hex(to) .. fresh
  end
  if record or spelling ~= '' then
    return to, call('HGET', arrivals, to) or fresh
  end
end

-- repoint sends the redirects at the paths in `leading` to a destination. It
-- returns true if there are more of them than a step.
local function repoint(leading, id)
  for i = 1, math.min(#leading, step) do
    local status = redirectOf(call('HGET', paths, leading[i]))
    store(leading[i], redirectRecord(status, id), isPrefix(leading[i]))
  end
  return #leading > step
end
