-- A story is a date in a sorted set, and four texts in a hash each. Its id is padded to
-- 19 digits: a sorted set orders equal dates by the bytes of the id, and so by its number.
local prefix, read, write = import 'redis'
local spend = import 'batch'

local lastIDKey = prefix .. 'last-id'
local datesKey = prefix .. 'dates'
local headlinesKey = prefix .. 'headlines'
local urlsKey = prefix .. 'urls'
local descriptionsKey = prefix .. 'descriptions'
local detailsKey = prefix .. 'details'

local function padded(digits)
  return string.rep('0', 19 - #digits) .. digits
end

local function unpadded(id)
  return (string.match(id, '^0*(.+)'))
end

-- readTexts returns a story's headline, URL, description and details.
local function readTexts(id)
  local headline = read('HGET', headlinesKey, id) or ''
  local url = read('HGET', urlsKey, id) or ''
  local description = read('HGET', descriptionsKey, id) or ''
  local details = read('HGET', detailsKey, id) or ''
  spend(12, #headline + #url + #description + #details)
  return headline, url, description, details
end

local function saveStory(id, date, headline, url, description, details)
  write('HSET', headlinesKey, id, headline)
  write('HSET', urlsKey, id, url)
  write('HSET', descriptionsKey, id, description)
  if details ~= '' then
    write('HSET', detailsKey, id, details)
  end
  write('ZADD', datesKey, date, id)
  spend(15, 2 * (#headline + #url + #description + #details))
end

local function removeStories(ids)
  write('ZREM', datesKey, unpack(ids))
  for _, hash in ipairs({headlinesKey, urlsKey, descriptionsKey, detailsKey}) do
    write('HDEL', hash, unpack(ids))
  end
  spend(10 * #ids)
end

return {lastIDKey, datesKey, headlinesKey, urlsKey, descriptionsKey, detailsKey,
  padded, unpadded, readTexts, saveStory, removeStories}
