-- A key's places are a sorted set of lease tokens, scored by their deadlines.
-- A lease holds its place until its deadline, and not at it.

local now = clock()
local limit, term = setting(1) + 0, setting(2) + 0

local function places(key)
  return prefix .. 'held:' .. key
end

-- keep makes the set outlive its last lease, whose term may be longer than ours.
local function keep(held)
  local last = call('ZRANGE', held, '-1', '-1', 'WITHSCORES')[2]
  call('PEXPIRE', held, ttl(last - now))
end

-- extend gives a token a full term from now.
local function extend(held, token)
  spend(10)
  call('ZADD', held, int(now + term), token)
  keep(held)
end
