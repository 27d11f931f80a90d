-- What a feed's scripts share. A story's position counts from 0 at the latest
-- date, so scheduled stories come first, then the public ones, then those that
-- retention has hidden and not yet removed.
--
-- Settings  MaxStories or 0, MaxAge or 0, then those of read.lua and page.lua

local dates = prefix .. 'dates'
local headlines = prefix .. 'headlines'
local urls = prefix .. 'urls'
local descriptions = prefix .. 'descriptions'
local details = prefix .. 'details'

local maxStories = setting(1) + 0
local maxAge = setting(2) + 0
local retains = maxStories > 0 or maxAge > 0

-- padded gives every id the same width. A sorted set orders equal dates by the
-- bytes of the id, which is then by its number.
local function padded(digits)
  return string.rep('0', 19 - #digits) .. digits
end

local function newerThan(date)
  return call('ZCOUNT', dates, '(' .. date, '+inf')
end

-- positionAfter counts the stories up to a date and id, which need not exist.
local function positionAfter(date, id)
  local low = newerThan(date)
  local high = call('ZCOUNT', dates, date, '+inf')
  while low < high do
    local middle = math.floor((low + high) / 2)
    if call('ZREVRANGE', dates, int(middle), int(middle))[1] >= id then
      low = middle + 1
    else
      high = middle
    end
  end
  return low
end

-- kept counts the stories that retention keeps, scheduled ones included.
local function kept()
  local n = maxAge > 0 and newerThan(int(clock() - maxAge)) or call('ZCARD', dates)
  if maxStories > 0 then
    return math.min(n, newerThan(int(clock())) + maxStories)
  end
  return n
end

-- dateOf returns the date of a story that retention keeps.
local function dateOf(id)
  local date = call('ZSCORE', dates, id)
  return date and (not retains or call('ZREVRANK', dates, id) < kept()) and date
end

-- find returns a story that retention keeps, as a list of its id, date,
-- headline, URL, description and details.
local function find(id)
  local date = dateOf(id)
  if not date then
    return nil
  end
  local story = {id, int(date + 0)}
  for i, hash in ipairs({headlines, urls, descriptions, details}) do
    story[2 + i] = call('HGET', hash, id) or ''
    spend(3, #story[2 + i])
  end
  return story
end

