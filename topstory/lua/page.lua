-- Reads stories whose date has come, newest first, from the top of the feed or
-- after a cursor. A page that grows too large is cut short.
--
-- Keys      dates, headlines, urls, descriptions
-- Settings  the bytes that end a page, the stories to read at a time, whether
--           the caller caches
-- Call      how many, whether to read descriptions, the cursor's date and id or ''
-- Reply     microseconds until a hidden story is due or 0, the bytes of text,
--           the cursor of a page cut short or '' twice, then for each story its
--           id, date, headline, URL, and description if asked for

local pageBytes = setting(1) + 0
local stride = setting(2) + 0
local caches = setting(3) ~= ''

local function newerThan(date)
  return call('ZCOUNT', dates, '(' .. date, '+inf')
end

-- positionAfter counts the stories up to a cursor, whose own story may be gone.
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

local function untilDue(hidden)
  if hidden == 0 or not caches then
    return 0
  end
  local last = int(hidden - 1)
  return call('ZREVRANGE', dates, last, last, 'WITHSCORES')[2] - clock()
end

-- append adds to page the stories in rows, which holds ids and dates.
local function append(page, rows, hashes)
  local ids, at, bytes = {}, #page, 0
  for i = 1, #rows / 2 do
    ids[i] = rows[2 * i - 1]
  end
  local columns = {}
  for h = 1, #hashes do
    columns[h] = call('HMGET', hashes[h], unpack(ids))
  end
  for i = 1, #ids do
    page[at + 1] = ids[i]
    page[at + 2] = rows[2 * i]
    at = at + 2
    for h = 1, #hashes do
      local text = columns[h][i] or ''
      at = at + 1
      page[at] = text
      bytes = bytes + #text
    end
  end
  page[2] = page[2] + bytes
  spend(3 * #ids, bytes)
end

return each(function(n, described, date, id)
  local hashes = {headlines, urls, described ~= '' and descriptions or nil}
  local hidden = newerThan(int(clock()))
  local first = id == '' and hidden or math.max(hidden, positionAfter(date, id))
  local last = first + n - 1
  local page = {untilDue(hidden), 0, '', ''}
  for from = first, last, stride do
    local to = math.min(from + stride - 1, last)
    local rows = call('ZREVRANGE', dates, int(from), int(to), 'WITHSCORES')
    if #rows > 0 then
      append(page, rows, hashes)
    end
    if to == last or #rows < 2 * stride then
      break
    end
    if page[2] >= pageBytes then
      page[3] = int(rows[#rows] + 0)
      page[4] = rows[#rows - 1]
      break
    end
  end
  return page
end)
