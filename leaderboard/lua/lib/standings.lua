-- Reads the standings of the period in the options, or else those of all time.
-- Positions count from 0, best first.
local prefix, read, variadic, corrupt = import 'redis'
local spend = import 'batch'
local clock, int = import 'clock'
local ties, ascending, firstWins, checkRules, checkCalendar = import 'rules'
local givenPeriods = import 'periods'
local orderEntry, memberIn = import 'ties'

-- The prefix of the standings' keys, and their sorted set.
local at, scoresKey

local function findStandings()
  checkRules()
  at = prefix
  local period = givenPeriods()
  if period then
    checkCalendar()
    -- An expired period reads as keys that never exist.
    local expired = period.expiry ~= 0 and period.expiry <= clock()
    at = expired and prefix .. '%:' or period.at
  end
  scoresKey = at .. 'scores'
end

local function countBetter(key, score)
  if ascending then
    return read('ZCOUNT', key, '-inf', '(' .. score)
  end
  return read('ZCOUNT', key, '(' .. score, '+inf')
end

local function positionOf(member)
  local rank = ascending and 'ZRANK' or 'ZREVRANK'
  if firstWins then
    return read(rank, at .. 'order', orderEntry(at, member))
  end
  return read(rank, scoresKey, member)
end

local function rankOf(member, score)
  if firstWins then
    return (positionOf(member) or corrupt()) + 1
  end
  return countBetter(ties == '' and scoresKey or at .. 'distinct', score) + 1
end

local dataExists

-- dataOf returns the data of members, or false if the board has none.
local function dataOf(members)
  dataExists = dataExists or read('EXISTS', prefix .. 'data')
  local found = dataExists == 1 and variadic(read, 'HMGET', prefix .. 'data', members)
  local bytes = 0
  for i = 1, #members do
    bytes = bytes + #members[i] + #(found and found[i] or '')
  end
  spend(#members, bytes)
  return found
end

-- window returns a position, the rank there, the members and scores from there to
-- another position, and their data if the board has any. It looks up a rank that is
-- not given. readWindow reads it in Go.
local function window(from, to, rank)
  local rows, members = {}, {}
  if from <= to then
    local key = firstWins and at .. 'order' or scoresKey
    rows = read(ascending and 'ZRANGE' or 'ZREVRANGE', key, int(from), int(to), 'WITHSCORES')
  end
  for i = 1, #rows, 2 do
    if firstWins then
      rows[i] = memberIn(rows[i])
    end
    members[#members + 1] = rows[i]
  end
  if from == 0 or not rows[1] then
    rank = 1
  end
  return {from, rank or rankOf(rows[1], rows[2]), rows, dataOf(members) or nil}
end

-- entries returns the score, rank and data of each of members, given their scores.
-- The rank of one that is not on the board is 0. readEntry reads them in Go.
local function entries(members, scores)
  local found, result = dataOf(members), {}
  for i = 1, #members do
    local score = scores[i]
    result[3 * i - 2] = score or 0
    result[3 * i - 1] = score and rankOf(members[i], score) or 0
    result[3 * i] = score and found and found[i]
  end
  spend(3 * #members)
  return result
end

return {scoresKey, findStandings, countBetter, positionOf, window, entries}
