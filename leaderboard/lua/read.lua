-- What the scripts that read standings share. Positions count from 0, best first.

local first = ties ~= '' and ties ~= 'dense'
local hasData

-- standings returns the prefix of a period's keys, or for '' the all-time ones.
local function standings(period)
  checkRules()
  if period == '' then
    return prefix
  end
  checkCalendar()
  local name, _, expiry = parsePeriod(period)
  -- An expired period reads as keys that never exist.
  return prefix .. (expiry ~= 0 and expiry <= clock() and '%' or name) .. ':'
end

local function countBetter(key, score)
  if ascending then
    return call('ZCOUNT', key, '-inf', '(' .. score)
  end
  return call('ZCOUNT', key, '(' .. score, '+inf')
end

local function positionOf(at, member)
  local command = ascending and 'ZRANK' or 'ZREVRANK'
  if first then
    return call(command, at .. 'order', (call('HGET', at .. 'arrivals', member) or '') .. member)
  end
  return call(command, at .. 'scores', member)
end

local function rankOf(at, member, score)
  if first then
    return (positionOf(at, member) or error('corrupt record', 0)) + 1
  end
  return countBetter(at .. (ties == '' and 'scores' or 'distinct'), score) + 1
end

-- dataOf returns the data of members, or false if the board has none.
local function dataOf(members)
  hasData = hasData or call('EXISTS', data)
  local found, bytes = hasData == 1 and variadic('HMGET', data, members), 0
  for i = 1, #members do
    bytes = bytes + #members[i] + #(found and found[i] or '')
  end
  spend(#members, bytes)
  return found
end

-- window returns a position, the rank there, the members and scores from there
-- to another position, and their data if the board has any. The rank is looked
-- up unless it is given.
local function window(at, from, to, rank)
  local rows, members = {}, {}
  if from <= to then
    rows = call(ascending and 'ZRANGE' or 'ZREVRANGE', at .. (first and 'order' or 'scores'), int(from), int(to), 'WITHSCORES')
  end
  for i = 1, #rows / 2 do
    if first then
      rows[2 * i - 1] = string.sub(rows[2 * i - 1], 17)
    end
    members[i] = rows[2 * i - 1]
  end
  return {from, rank or from > 0 and rows[1] and rankOf(at, rows[1], rows[2]) or 1, rows, dataOf(members) or nil}
end

-- entries returns the score, rank and data of each of members, given their
-- scores. The rank of one that is not on the board is 0.
local function entries(at, members, scores)
  local found, result = dataOf(members), {}
  for i = 1, #members do
    local score = scores[i]
    result[3 * i - 2] = score or 0
    result[3 * i - 1] = score and rankOf(at, members[i], score) or 0
    result[3 * i] = score and found and found[i]
  end
  spend(3 * #members)
  return result
end

