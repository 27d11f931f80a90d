-- What the scripts that change walls share.

-- Larger records are kept apart, so that reading many from `posts` is bounded.
local largestSmall = 2048
local changesKept = 4096
local eventsKept = setting(1) + 0
local maxPosts = setting(3) + 0
local authorPrefix = prefix .. 'author:'
local wallField, authorField = 5, 6
-- The most posts that one call deletes.
local step = 128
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

-- topicOf is the short name of a wall, as in hub.go.
local function topicOf(wall)
  return #wall > 40 and ':' .. redis.sha1hex(wall) or wall
end

-- touch marks a wall for the next announcement.
local function touch(wall)
  if not isChanged[wall] then
    isChanged[wall] = true
    changed[#changed + 1] = topicOf(wall)
  end
end

-- logEvent records an event of a kind in event.go. It holds none of the post's text.
local function logEvent(wall, kind, id, random)
  if append(logPrefix .. wall, wall, kind .. id .. '.' .. random, eventsKept) then
    call('ZADD', prefix .. 'walls', '0', wall)
  end
  touch(wall)
end

-- announce tells watchers which walls the batch has changed.
local function announce(random)
  if #changed > 0 then
    local walls = table.concat(changed, ' ')
    append(changes, changesField, random .. ' ' .. walls, changesKept)
    wake(walls)
  end
end

-- eachChange is each, and then announce. A call's last argument is its random value.
local function eachChange(serve)
  return together(function()
    local served = inTurn(serve)
    announce(ARGV[base + width])
    return served
  end)
end

-- find returns a post's record and the hash that holds it.
local function find(id)
  local record = call('HGET', posts, id)
  if record then
    return record, posts
  end
  return call('HGET', large, id), large
end

-- keep stores a record, and takes it out of its old hash if its size has changed.
local function keep(id, record, home)
  local fitting = #record > largestSmall and large or posts
  call('HSET', fitting, id, record)
  if home and home ~= fitting then
    call('HDEL', home, id)
  end
  spend(20, 2 * #record)
end

-- mustBeOn fails the call unless the post is on the wall.
local function mustBeOn(wall, id)
  if not call('ZSCORE', wallPrefix .. wall, id) then
    fail('NOTFOUND', 'post ' .. id .. ' is not on the wall')
  end
end

-- open returns the record of a post that is on the wall, and the hash that holds it.
local function open(wall, id)
  mustBeOn(wall, id)
  local record, home = find(id)
  spend(0, record and #record)
  return record or fail('NOTFOUND', 'post ' .. id .. ' has no record'), home
end

-- checkLog fails if a wall's log has the wrong type. Call it before any write.
local function checkLog(wall)
  call('LLEN', logPrefix .. wall)
end

-- describe returns a post's wall and author, and the hash that holds it.
local function describe(id)
  local record, home = find(id)
  spend(10, record and #record)
  if record then
    local fields = split(record, authorField)
    return fields[wallField], fields[authorField], home
  end
end

-- erase removes a post's record and its place among its author's.
local function erase(id, author, home)
  call('SREM', authorPrefix .. author, id)
  call('HDEL', home, id)
end

-- takeOff removes a post from a wall, with an event, and says whether it was there.
local function takeOff(wall, id, random)
  spend(10)
  if call('ZREM', wallPrefix .. wall, id) == 0 then
    return false
  end
  logEvent(wall, 'd', id, random)
  return true
end

-- delete removes all of a post that is on the wall.
local function delete(wall, id, random)
  checkLog(wall)
  local _, author, home = describe(id)
  if author then
    erase(id, author, home)
  end
  takeOff(wall, id, random)
end

-- makeRoom deletes the oldest post of a full wall. A wall that is over its cap
-- loses more, as many as the script has time for.
local function makeRoom(wall, random)
  local excess = maxPosts > 0 and call('ZCARD', wallPrefix .. wall) - maxPosts or -1
  if excess >= 0 then
    for _, id in ipairs(call('ZRANGE', wallPrefix .. wall, '0', int(spend(0) and math.min(excess, step) or 0))) do
      delete(wall, id, random)
      if not spend(0) then
        break
      end
    end
  end
end

