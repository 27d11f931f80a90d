-- What the scripts that write share. They keep one rule: a destination is a
-- route or a reserved path, never a redirect. So no chain or loop can form.

local arrivals = prefix .. 'arrivals'
local sources = prefix .. 'sources'

-- How many redirects one call moves or deletes.
local step = 100

-- sourcesOf returns up to limit paths that redirect to a destination.
local function sourcesOf(id, limit)
  -- Every path starts with '/', and '0' is the next byte.
  local found = call('ZRANGEBYLEX', sources, '[' .. id .. '/', '(' .. id .. '0', 'LIMIT', 0, limit)
  for i = 1, #found do
    found[i] = string.sub(found[i], #id + 1)
  end
  return found
end

-- leadingTo returns the paths that redirect to path: all, or more than a step.
local function leadingTo(path)
  local id = call('HGET', arrivals, path)
  return id and sourcesOf(id, step + 1) or {}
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

-- finalTarget returns where a redirect to the path `to` ends, or nil if nowhere.
local function finalTarget(to, reserved)
  local record = call('HGET', paths, to)
  spend(5, #(record or ''))
  local _, id = redirectOf(record)
  if id then
    return destination(id)
  end
  return (record or reserved ~= '') and to or nil
end

-- redirect points from at a final target, after the paths in `leading`, which
-- redirect to from. It returns true if there are more of those than a step.
local function redirect(from, leading, target, status, asPrefix, fresh)
  local id = call('HGET', arrivals, target) or fresh
  arrive(id, target)
  for i = 1, math.min(#leading, step) do
    local own = redirectOf(call('HGET', paths, leading[i]))
    store(leading[i], redirectRecord(own, id), isPrefix(leading[i]))
  end
  if #leading > step then
    return true
  end
  store(from, redirectRecord(status, id), asPrefix)
  return false
end

