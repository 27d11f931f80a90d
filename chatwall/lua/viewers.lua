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

-- What the batch has seen to already: how long each key is kept, and the sweep.
local keptFor, swept = {}, false
local lastMicros, lastTTL

local function keepFor(key, micros)
  if (keptFor[key] or -1) >= micros then
    return
  elseif micros ~= lastMicros then
    lastMicros, lastTTL = micros, ttl(micros + grace)
  end
  -- Only visits leads a sweep to what the other keys hold, so it outlasts them.
  local left, wanted = call('PTTL', key), key == visits and int(lastTTL + 2000) or lastTTL
  -- ttl errs late by a second, so a busy key needs it only that often.
  if left < wanted - 1000 then
    call('PEXPIRE', key, wanted)
  end
  keptFor[key] = left ~= -2 and micros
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

-- lower moves a member's deadline back to the one given, or with none removes it.
local function lower(key, member, deadline)
  return deadline and call('ZADD', key, 'XX', deadline, member) or call('ZREM', key, member)
end

-- settle brings the sets up to date after a session of a user on a wall has ended.
local function settle(wall, user)
  local own = prefix .. 'visits:' .. user
  local tabs = prefix .. 'tabs:' .. wall .. ':' .. user
  local deadline = lastDeadline(tabs)
  lower(visits, wall .. ' ' .. user, deadline)
  lower(own, wall, deadline)
  lower(everyone, user, lastDeadline(own))
  if lower(prefix .. 'viewers:' .. wall, user, deadline) == 1 then
    logComing('l', wall, user)
  end
  if not deadline then
    call('DEL', tabs)
    call('HDEL', prefix .. 'profiles:' .. wall, user)
  end
  spend(15)
end

-- sweep settles up to n viewers whose time is up, and says whether it found n.
local function sweep(n)
  if not swept then
    local lapsed = call('ZRANGEBYSCORE', visits, '-inf', int(clock()), 'LIMIT', '0', n)
    for _, visit in ipairs(lapsed) do
      settle(string.match(visit, '^(%S+) (%S+)$'))
      -- A key that is emptied loses its TTL.
      keptFor = {}
    end
    swept = #lapsed < n
  end
  return not swept
end

local function viewersOf(wall)
  return wall == '' and everyone or prefix .. 'viewers:' .. wall
end
