-- What a table's scripts share.
--
-- Settings  CaseSensitive

local paths = prefix .. 'paths'
local index = prefix .. 'index'
local prefixes = prefix .. 'prefixes'
local destinations = prefix .. 'destinations'

-- The most segments in a prefix, as maxDepth in Go. It bounds a lookup's work.
local maxDepth = 16

-- checkCase refuses a process that gives paths another canonical form.
local function checkCase()
  agree('CaseSensitive', setting(1))
end

-- redirectOf returns the status and destination id in the record of a redirect,
-- and nothing for a route or for no record.
local function redirectOf(record)
  if record and string.sub(record, 1, 1) == '>' then
    return string.match(record, '^>(%d+) (.+)')
  end
end

local function isPrefix(path)
  return call('SISMEMBER', prefixes, path) == 1
end

local function destination(id)
  return call('HGET', destinations, id) or error('corrupt record', 0)
end
