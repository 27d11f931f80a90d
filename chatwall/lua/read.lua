-- What the scripts that read walls share.

-- The most ids that one command asks for.
local chunk = 128

-- load returns the records of the first ids: at least one, and then as many as
-- the script has time for. The record of the id '' is ''.
local function load(ids)
  local records
  for first = 1, #ids, chunk do
    local found = call('HMGET', posts, unpack(ids, first, math.min(first + chunk - 1, #ids)))
    local bytes = 0
    records = records or found
    for j = 1, #found do
      local i, record = first + j - 1, found[j]
      if record then
        bytes = bytes + #record
      elseif ids[i] == '' then
        record = ''
      elseif i == 1 or spend(0) then
        record = call('HGET', large, ids[i]) or ''
        spend(2, #record)
      else
        return {unpack(records, 1, i - 1)}
      end
      records[i] = record
    end
    if not spend(#found / 2, bytes) then
      break
    end
  end
  return records or {}
end

-- withPosts adds to a reply the first records, joined, and the ids of the rest.
local function withPosts(result, ids)
  local records = load(ids)
  result[#result + 1] = table.concat(records)
  for i = #records + 1, #ids do
    result[#result + 1] = ids[i]
  end
  spend(5 + #ids / 4)
  return result
end

-- loadOn is load, with '' for the posts that are not on the wall.
local function loadOn(wall, ids)
  local there = variadic('ZMSCORE', wallPrefix .. wall, ids)
  local wanted = {}
  for i = 1, #ids do
    wanted[i] = there[i] and ids[i] or ''
  end
  spend(#ids / 2)
  return load(wanted)
end

-- bounds returns how many entries a log has lost to trimming, and ever had.
local function bounds(log, field)
  local gone = (call('HGET', trimmed, field) or 0) + 0
  return gone, gone + call('LLEN', log)
end

-- head returns the position of a wall's last event. Without events it holds the
-- number of posts, so that a wall whose log is lost differs from an empty one.
local function head(wall)
  local log = logPrefix .. wall
  local entry = call('LINDEX', log, '-1')
  if not entry then
    return '0.' .. int(call('ZCARD', wallPrefix .. wall))
  end
  local _, last = bounds(log, wall)
  return int(last) .. '.' .. entry
end

-- locate returns where in a wall's log the events after a position start, how
-- many there are, and the position's number. It returns nil unless the log
-- holds that position.
local function locate(wall, position)
  local log = logPrefix .. wall
  local number, entry = string.match(position, '^(%d+)%.(.*)')
  if not number then
    return nil
  end
  number = number + 0
  local gone, last = bounds(log, wall)
  if number == 0 then
    if gone == 0 and last > 0 or position == head(wall) then
      return 0, last - gone, 0
    end
  elseif number > gone and number <= last and call('LINDEX', log, int(number - gone - 1)) == entry then
    return number - gone, last - number, number
  end
end

