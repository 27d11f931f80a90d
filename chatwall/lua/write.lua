-- What the scripts that change walls share.

-- Larger records are kept apart, so that reading many from `posts` is bounded.
local largestSmall = 2048
local changesKept = 4096
local eventsKept = setting(1) + 0
local changed, isChanged = {}, {}

-- append adds to a log, trims it now and then, and says whether the log is new.
local function append(log, field, entry, keep)
  local length = call('RPUSH', log, entry)
  if length > keep * 1.125 then
    call('HINCRBY', trimmed, field, int(length - keep))
    call('LTRIM', log, int(-keep), '-1')
  end
  return length == 1
end

-- logEvent records an event of a kind in event.go. It holds none of the post's text.
local function logEvent(wall, kind, id, random)
  if append(logPrefix .. wall, wall, kind .. id .. '.' .. random, eventsKept) then
    call('ZADD', prefix .. 'walls', '0', wall)
  end
  if not isChanged[wall] then
    isChanged[wall] = true
    -- The same as topicOf in hub.go.
    changed[#changed + 1] = #wall > 40 and ':' .. redis.sha1hex(wall) or wall
  end
end

-- announce tells watchers which walls have had events since it was last called.
local function announce(random)
  if #changed > 0 then
    local walls = table.concat(changed, ' ')
    changed = {}
    isChanged = {}
    append(changes, changesField, random .. ' ' .. walls, changesKept)
    wake(walls)
  end
end

