-- A table's keys and records. A route's record is opaque here: route.go packs it.
-- A redirect's is '><status> <destination id>'.
local prefix, read, corrupt = import 'redis'
local options = import 'batch'
local agree = import 'settings'

local pathsKey = prefix .. 'paths'
local indexKey = prefix .. 'index'
local prefixesKey = prefix .. 'prefixes'
local destinationsKey = prefix .. 'destinations'

-- checkCase refuses a process that gives paths another canonical form.
local function checkCase()
  agree('CaseSensitive', options())
end

local function redirectRecord(status, id)
  return '>' .. status .. ' ' .. id
end

-- redirectOf returns a redirect's status and id, and nothing for a route or for no record.
local function redirectOf(record)
  return string.match(record or '', '^>(%d+) (.+)')
end

local function isPrefix(path)
  return read('SISMEMBER', prefixesKey, path) == 1
end

local function destination(id)
  return read('HGET', destinationsKey, id) or corrupt()
end

return {pathsKey, indexKey, prefixesKey, destinationsKey, checkCase, redirectRecord, redirectOf, isPrefix, destination}
