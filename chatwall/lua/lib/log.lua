-- Each wall has a log of events. Every change to a wall must add to its log, or delete
-- it: watchers and Recent take the same position to mean the same posts.
--
-- A log is a list. Its entries are numbered from 1, and the hash trimmed says how many
-- are gone from its start. Each holds a random value, so a position, which is
-- "<number>.<entry>", names one event in one history. An event's entry is
-- "<kind><id>.<random>", with a kind from event.go.
--
-- The store's own log, changes, has "<random> <topic> <topic>..." for each batch.
local read, write = import 'redis'
local int = import 'clock'
local options, wake = import 'batch'
local wallsKey, changesKey, trimmedKey, wallPrefix, logPrefix = import 'keys'

-- The first of the store's options: how many events a wall's log is sure to keep.
local logSize = options() + 0

-- The field of changes in trimmed, which no escaped wall can be.
local changesField = ':'
local changesSize = 4096

-- What announce will log: a random value and a list of topics. isChanged is by wall.
local changeRandom, changedTopics, isChanged = nil, {}, {}

-- topicOf is the short name of a wall, as in hub.go.
local function topicOf(wall)
  return #wall > 40 and ':' .. redis.sha1hex(wall) or wall
end

-- append adds to a log, trims it now and then, and says whether the log is new.
local function append(log, field, entry, size)
  local length = write('RPUSH', log, entry)
  if length > size * 1.125 then
    write('HINCRBY', trimmedKey, field, int(length - size))
    write('LTRIM', log, int(-size), '-1')
  end
  return length == 1
end

-- checkLog fails if a wall's log has the wrong type. Call it before any write.
local function checkLog(wall)
  read('LLEN', logPrefix .. wall)
end

local function logEvent(wall, kind, id, random)
  if append(logPrefix .. wall, wall, kind .. id .. '.' .. random, logSize) then
    write('ZADD', wallsKey, '0', wall)
  end
  if not isChanged[wall] then
    isChanged[wall], changeRandom = true, random
    changedTopics[#changedTopics + 1] = topicOf(wall)
  end
end

-- parseEvent returns the kind of an entry, and its post's id.
local function parseEvent(entry)
  return string.match(entry, '^(%l)(%d+)')
end

-- announce tells watchers which walls have events. It goes after each batch that logs any.
local function announce()
  if changeRandom then
    local list = table.concat(changedTopics, ' ')
    append(changesKey, changesField, changeRandom .. ' ' .. list, changesSize)
    wake(list)
  end
end

-- restartChanges drops every entry of changes, and skips a number so that no cursor holds.
local function restartChanges(random)
  local length = read('LLEN', changesKey)
  if length > 0 then
    write('UNLINK', changesKey)
    write('HINCRBY', trimmedKey, changesField, int(length + 1))
    write('RPUSH', changesKey, random .. ' ')
  end
end

-- bounds returns how many entries a log has lost to trimming, and ever had.
local function bounds(log, field)
  local gone = (read('HGET', trimmedKey, field) or 0) + 0
  return gone, gone + read('LLEN', log)
end

local function position(number, entry)
  return int(number) .. '.' .. entry
end

-- head returns the position of a wall's last event. Without events it holds the
-- number of posts, so that a wall whose log is lost differs from an empty one.
local function head(wall)
  local log = logPrefix .. wall
  local entry = read('LINDEX', log, '-1')
  if not entry then
    return position(0, int(read('ZCARD', wallPrefix .. wall)))
  end
  local _, last = bounds(log, wall)
  return position(last, entry)
end

-- locate returns the index in a wall's log of the events after a position, how many
-- there are, and the position's number. It returns nil unless the log holds the position.
local function locate(wall, from)
  local number, entry = string.match(from, '^(%d+)%.(.*)')
  if not number then
    return nil
  end
  number = number + 0
  local log = logPrefix .. wall
  local gone, last = bounds(log, wall)
  if number == 0 then
    local isWhole = gone == 0 and last > 0
    if isWhole or from == head(wall) then
      return 0, last - gone, 0
    end
  elseif number > gone and number <= last and read('LINDEX', log, int(number - gone - 1)) == entry then
    return number - gone, last - number, number
  end
end

return {changesField, topicOf, checkLog, logEvent, parseEvent, announce, restartChanges, bounds, position, head, locate}
