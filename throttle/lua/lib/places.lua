-- A key's places are a sorted set of lease tokens, scored by their deadlines.
-- A lease holds its place until its deadline, and not at it.
local prefix, read, write = import 'redis'
local clock, int, ttl = import 'clock'
local options, spend = import 'batch'

-- The number of places, and the length of a lease.
local limit, term = options()

local function placesKey(key)
  return prefix .. 'held:' .. key
end

-- keepPlaces makes the set outlive its last lease, whose term may be longer than ours.
local function keepPlaces(held)
  local last = read('ZRANGE', held, '-1', '-1', 'WITHSCORES')[2]
  write('PEXPIRE', held, ttl(last - clock()))
end

-- extend gives a token a full term from now.
local function extend(held, token)
  spend(10)
  write('ZADD', held, int(clock() + term), token)
  keepPlaces(held)
end

return {limit, placesKey, keepPlaces, extend}
