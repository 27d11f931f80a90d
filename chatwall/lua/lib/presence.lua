-- Who views what. A visit is a user on a wall, and lasts as long as any of its sessions.
-- Every set is scored by the last deadline of the sessions below it, so counts are exact
-- whether or not the expired ones have been swept out.
--
-- Joins and leaves have a log of their own. An entry is "<label> <j or l> <wall> <user>",
-- and its label is "<number>.<time>".
local read, write = import 'redis'
local clock, int, ttl = import 'clock'
local options, spend, wake = import 'batch'
local allViewersKey, allVisitsKey, presenceKey, viewersPrefix, profilesPrefix, visitsPrefix, sessionsKey = import 'keys'

-- The third of the store's options: how long a session lasts without a heartbeat.
local viewerTTL = select(3, options()) + 0

local presenceSize = 2048

-- Keys outlast their deadlines by this, so that watchers can hear of a crash.
local grace = 60e6

-- What the batch has seen to already: how long each key is kept, and the sweep.
local keptFor, isSwept = {}, false

-- The deadline of the sessions that the batch renews.
local newDeadline

local function keepFor(key, micros)
  if (keptFor[key] or -1) >= micros then
    return
  end
  -- Only the set of all visits leads a sweep to what the other keys hold, so it outlasts them.
  local margin = key == allVisitsKey and 2e6 or 0
  local left, wanted = read('PTTL', key), ttl(micros + grace + margin)
  -- ttl errs late by a second, so a busy key needs it only that often.
  if left < wanted - 1000 then
    write('PEXPIRE', key, wanted)
  end
  local exists = left ~= -2
  keptFor[key] = exists and micros
end

-- labelAt returns the label at an index of the log, or '0', and its number.
local function labelAt(index)
  local label = string.match(read('LINDEX', presenceKey, index) or '0', '^%S*')
  return label, string.match(label, '^%d+')
end

local function parsePresence(entry)
  return string.match(entry, '^(%S+) (%a) (%S+) (%S+)$')
end

local function logPresence(kind, wall, user)
  local _, last = labelAt('-1')
  local label = string.format('%d.%d', (last or 0) + 1, clock())
  if write('RPUSH', presenceKey, label .. ' ' .. kind .. ' ' .. wall .. ' ' .. user) > presenceSize then
    write('LPOP', presenceKey)
  end
  keepFor(presenceKey, 0)
  wake(':viewers')
end

-- forgetPresence drops the log if it names a wall.
local function forgetPresence(wall)
  local entries = table.concat(read('LRANGE', presenceKey, '0', '-1'))
  spend(0, 16 * #entries)
  if string.find(entries, ' ' .. wall .. ' ', 1, true) then
    write('UNLINK', presenceKey)
  end
end

-- extend moves a member's deadline on, never back, and says whether the member is new.
local function extend(key, member)
  newDeadline = newDeadline or int(clock() + viewerTTL)
  local added = write('ZADD', key, 'GT', newDeadline, member)
  keepFor(key, viewerTTL)
  return added == 1
end

-- extendVisit brings the sets up to date after a session has been extended. It logs a
-- join for a user who is new to the wall, or who is back after a leave that is logged.
local function extendVisit(wall, user, isBack)
  keepFor(profilesPrefix .. wall, viewerTTL)
  extend(allVisitsKey, wall .. ' ' .. user)
  extend(visitsPrefix .. user, wall)
  extend(allViewersKey, user)
  if extend(viewersPrefix .. wall, user) or isBack then
    logPresence('j', wall, user)
  end
  keepFor(presenceKey, viewerTTL)
  spend(12)
end

-- lastDeadline returns the highest score in a set, unless that has passed.
local function lastDeadline(key)
  local deadline = read('ZRANGE', key, '-1', '-1', 'WITHSCORES')[2]
  return deadline and deadline + 0 > clock() and int(deadline + 0)
end

-- shorten moves a member's deadline back. With none it removes the member, and says if it was there.
local function shorten(key, member, deadline)
  if not deadline then
    return write('ZREM', key, member) == 1
  end
  write('ZADD', key, 'XX', deadline, member)
end

-- shortenVisit brings the sets up to date after a session has ended.
local function shortenVisit(wall, user)
  local sessions, visits = sessionsKey(wall, user), visitsPrefix .. user
  local deadline = lastDeadline(sessions)
  shorten(allVisitsKey, wall .. ' ' .. user, deadline)
  shorten(visits, wall, deadline)
  shorten(allViewersKey, user, lastDeadline(visits))
  if shorten(viewersPrefix .. wall, user, deadline) then
    logPresence('l', wall, user)
  end
  if not deadline then
    write('DEL', sessions)
    write('HDEL', profilesPrefix .. wall, user)
  end
  spend(15)
end

-- sweepVisits ends up to n visits whose time is up, and says whether more may be left.
local function sweepVisits(n)
  if not isSwept then
    local expired = read('ZRANGEBYSCORE', allVisitsKey, '-inf', int(clock()), 'LIMIT', '0', n)
    for _, visit in ipairs(expired) do
      shortenVisit(string.match(visit, '^(%S+) (%S+)$'))
      -- A key that is emptied loses its TTL.
      keptFor = {}
    end
    isSwept = #expired < n
  end
  return not isSwept
end

return {labelAt, parsePresence, logPresence, forgetPresence, extend, extendVisit, shortenVisit, sweepVisits}
