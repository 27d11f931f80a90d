-- Stored links, and the days of their counts.
local prefix, read, fail = import 'redis'
local clock = import 'clock'
local options, spend = import 'batch'
local agree = import 'settings'

local codesKey = prefix .. 'codes'

-- find returns the fields of the link at key, after whether it has ended.
local function find(key)
  local url, created, expires, cap, visits = unpack(read('HMGET', key, 'url', 'created', 'expires', 'cap', 'visits'))
  if not url then
    fail('NOTFOUND', 'no link has this code')
  end
  spend(4, #url)
  local expired = expires ~= '' and clock() >= expires + 0
  local usedUp = cap ~= '0' and visits + 0 >= cap + 0
  return expired or usedUp, url, created, expires ~= '' and expires, cap, visits
end

-- describe returns a link as readLink in link.go reads it.
local function describe(code)
  return {code, find(prefix .. 'link:' .. code)}
end

local zoneAgrees = false

-- checkToday refuses a day, proposed by Go, that does not hold Redis's time or is
-- in another zone than the counts.
local function checkToday(from, to)
  if not zoneAgrees then
    agree('Zone', options())
    zoneAgrees = true
  end
  local now = clock()
  if now < from + 0 or now >= to + 0 then
    fail('PERIOD', '')
  end
end

return {codesKey, find, describe, checkToday}
