-- The order of a feed, and its retention. A story's rank counts from 0 at the latest
-- date, so scheduled stories come first, then the public ones, then those that
-- retention has hidden and not yet removed.
local read, fail = import 'redis'
local clock, int = import 'clock'
local options = import 'batch'
local datesKey, unpadded, removeStories = import 'story'

-- The first two of the feed's options. Each is 0 for no limit.
local maxStories, maxAge = options() + 0, select(2, options()) + 0
local hasRetention = maxStories > 0 or maxAge > 0

-- The most stories that one call removes.
local trimStep = 100

local function countNewer(date)
  return read('ZCOUNT', datesKey, '(' .. date, '+inf')
end

local function countScheduled()
  return countNewer(int(clock()))
end

-- countKept counts the stories that retention keeps, scheduled ones included.
local function countKept()
  local n = maxAge > 0 and countNewer(int(clock() - maxAge)) or read('ZCARD', datesKey)
  return maxStories > 0 and math.min(n, countScheduled() + maxStories) or n
end

-- rankAfter counts the stories up to a date and id, which need not exist.
local function rankAfter(date, id)
  local low, high = countNewer(date), read('ZCOUNT', datesKey, date, '+inf')
  while low < high do
    local middle = math.floor((low + high) / 2)
    if read('ZREVRANGE', datesKey, int(middle), int(middle))[1] >= id then
      low = middle + 1
    else
      high = middle
    end
  end
  return low
end

-- dateOf returns the date of a story that retention keeps.
local function dateOf(id)
  local score = read('ZSCORE', datesKey, id)
  local isHidden = score and hasRetention and read('ZREVRANK', datesKey, id) >= countKept()
  return score and not isHidden and int(score + 0)
end

local function notFound(id)
  fail('NOTFOUND', 'story ' .. unpadded(id))
end

-- untilDue returns the time until the next of so many scheduled stories is public, or 0.
local function untilDue(scheduled)
  if scheduled == 0 then
    return 0
  end
  local rank = int(scheduled - 1)
  return read('ZREVRANGE', datesKey, rank, rank, 'WITHSCORES')[2] - clock()
end

-- whyTooOld says why retention would remove a story at once, if it would. The
-- story may be stored already, under another date.
local function whyTooOld(date, id)
  if maxAge > 0 and date + 0 <= clock() - maxAge then
    return 'the story is older than MaxAge'
  elseif maxStories > 0 then
    local scheduled, rank, oldRank = countScheduled(), rankAfter(date, id), read('ZREVRANK', datesKey, id)
    local countsItself = oldRank and oldRank >= scheduled and oldRank < rank
    if rank - scheduled - (countsItself and 1 or 0) >= maxStories then
      return 'the story is older than those that MaxStories keeps'
    end
  end
end

local function checkDate(date, id)
  local reason = whyTooOld(date, id)
  if reason then
    fail('CONFLICT', reason)
  end
end

-- trim removes some of the stories that retention hides, and returns how many.
local function trim()
  local n = hasRetention and math.min(read('ZCARD', datesKey) - countKept(), trimStep) or 0
  if n > 0 then
    removeStories(read('ZRANGE', datesKey, '0', int(n - 1)))
  end
  return n
end

-- mayVacate says whether a public story can leave its place, with none that
-- MaxStories hides left to move up into it. Otherwise it has removed some of
-- those, and the call must be made again.
local function mayVacate()
  return trim() < trimStep or maxStories == 0
end

return {countNewer, countScheduled, countKept, rankAfter, dateOf, notFound, untilDue, whyTooOld, checkDate, trim, mayVacate}
