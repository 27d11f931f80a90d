-- What the scripts of short links share.
--
-- Settings  the zone

local codes = prefix .. 'codes'

-- find returns a link as Go reads it: code, URL, created, expiry or nil, cap or
-- '0', visits, and '1' if it has ended or else '0'.
local function find(code)
  local stored = call('HMGET', prefix .. 'link:' .. code, 'url', 'created', 'expires', 'cap', 'visits')
  local url, created, expires, cap, visits = unpack(stored, 1, 5)
  if not url then
    fail('NOTFOUND', 'no link has this code')
  end
  spend(4, #url)
  local expired = expires ~= '' and clock() >= expires + 0
  local usedUp = cap ~= '0' and visits + 0 >= cap + 0
  return {code, url, created, expires ~= '' and expires, cap, visits, (expired or usedUp) and '1' or '0'}
end

-- checkToday refuses a day, proposed by Go, that does not hold Redis's time or is
-- in another zone than the counts.
local function checkToday(from, to)
  agree('Zone', setting(1))
  if clock() < from + 0 or clock() >= to + 0 then
    fail('PERIOD', '')
  end
end

