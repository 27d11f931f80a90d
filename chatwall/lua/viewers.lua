-- What the scripts about viewers share. Walls and users arrive escaped.
--
-- Every set is scored by the last deadline of the sessions below it, so counts
-- are exact whether or not the expired ones have been swept out.

local everyone = prefix .. 'viewers'
local visits = prefix .. 'visits'
local comings = prefix .. 'comings'
local comingsKept = 2048

-- Keys outlast their deadlines by this, so that watchers can hear of a crash.
local grace = 60e6

local function keepFor(key, micros)
  local wanted = ttl(micros + grace)
  if call('PTTL', key) < wanted + 0 then
    call('PEXPIRE', key, wanted)
  end
end

-- logComing records a join ('j') or a leave ('l'), apart from the walls' logs.
local function logComing(kind, wall, user)
  local last = string.match(call('LINDEX', comings, '-1') or '', '^%d+') or 0
  if call('RPUSH', comings, int(last + 1) .. '.' .. int(clock()) .. ' ' .. kind .. ' ' .. wall .. ' ' .. user) > comingsKept then
    call('LPOP', comings)
  end
  keepFor(comings, 0)
  wake(':viewers')
end

local function lastDeadline(key)
  local deadline = call('ZRANGE', key, '-1', '-1', 'WITHSCORES')[2]
  return deadline and deadline + 0 > clock() and int(deadline + 0)
end

local function setDeadline(key, member, deadline)
  if not deadline then
    return call('ZREM', key, member)
  end
  local added = call('ZADD', key, deadline, member)
  keepFor(key, deadline - clock())
  return added
end

-- settle brings the sets up to date with a user's sessions on a wall.
local function settle(wall, user)
  local tabs, own = prefix .. 'tabs:' .. wall .. ':' .. user, prefix .. 'visits:' .. user
  call('ZREMRANGEBYSCORE', tabs, '-inf', int(clock()))
  local deadline = lastDeadline(tabs)
  setDeadline(visits, wall .. ' ' .. user, deadline)
  setDeadline(own, wall, deadline)
  setDeadline(everyone, user, lastDeadline(own))
  if setDeadline(prefix .. 'viewers:' .. wall, user, deadline) == 1 then
    logComing(deadline and 'j' or 'l', wall, user)
  end
  if deadline then
    keepFor(prefix .. 'profiles:' .. wall, deadline - clock())
    keepFor(comings, deadline - clock())
  else
    call('HDEL', prefix .. 'profiles:' .. wall, user)
  end
  spend(20)
end

-- sweep settles up to n viewers whose time is up, and says whether it found n.
local function sweep(n)
  local lapsed = call('ZRANGEBYSCORE', visits, '-inf', int(clock()), 'LIMIT', '0', n)
  for _, visit in ipairs(lapsed) do
    settle(string.match(visit, '^(%S+) (%S+)$'))
  end
  return #lapsed == n
end

local function viewersOf(wall)
  return wall == '' and everyone or prefix .. 'viewers:' .. wall
end
