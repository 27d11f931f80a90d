-- Commands, and the ways in which a call fails.

-- What the instance's keys start with, hash tag included.
local prefix = KEYS[1]

-- The command in progress, and its key. Redis's errors name neither.
local command, commandKey

local wrote = false

local function read(name, key, ...)
  command, commandKey = name, key
  local result = redis.call(name, key, ...)
  command = nil
  return result
end

-- write is read for a command that changes data. Redis does not roll back, so
-- the outcome of a call that fails from here on is unknown.
local function write(name, key, ...)
  command, commandKey = name, key
  local result = redis.call(name, key, ...)
  command, wrote = nil, true
  return result
end

-- readKeyless is read for a command that has no key, such as TIME.
local function readKeyless(...)
  command, commandKey = ..., ''
  local result = redis.call(...)
  command = nil
  return result
end

-- variadic runs a command on a key and a list of any length, in chunks that unpack
-- can take and that keep pairs whole. It joins list replies and adds up integer ones.
-- run is read or write.
local function variadic(run, name, key, list)
  if #list <= 2000 then
    return list[1] and run(name, key, unpack(list)) or {}
  end
  local result = run(name, key, unpack(list, 1, 2000))
  for i = 2001, #list, 2000 do
    local part = run(name, key, unpack(list, i, math.min(i + 1999, #list)))
    if type(part) == 'number' then
      result = result + part
    else
      for j = 1, #part do
        result[i + j - 1] = part[j]
      end
    end
  end
  return result
end

-- shrinkFirst lets a script run on when the server is at maxmemory, which refuses
-- only a script whose first write can grow memory. KEYS[2] never exists.
local function shrinkFirst()
  read('DEL', KEYS[2])
end

-- fail ends the present call, which must not have written yet. The code is INVALID,
-- NOTFOUND, CONFLICT, or PERIOD if Go proposed the wrong calendar period.
local function fail(code, message)
  error(code .. ' ' .. message, 0)
end

-- corrupt ends the present call because a stored value cannot be read.
local function corrupt()
  error('corrupt record', 0)
end

-- explain turns what pcall caught into text.
local function explain(caught)
  local failure = type(caught) == 'table' and caught.err or tostring(caught)
  if command then
    failure = failure .. ' (in ' .. command .. ' ' .. commandKey .. ')'
    command = nil
  end
  return failure
end

-- attempt is pcall for a function with one result. A failure is always text.
local function attempt(step, ...)
  local ok, result = pcall(step, ...)
  if ok then
    return true, result
  end
  return false, explain(result)
end

return {prefix, wrote, read, write, readKeyless, variadic, shrinkFirst, fail, corrupt, explain, attempt}
