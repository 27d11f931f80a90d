-- Reads public stories, or scheduled ones, latest date first, from the top or
-- after a cursor. A page that grows too large is cut short.
--
-- Keys      dates, the hashes
-- Settings  fourth and fifth, the bytes that end a page and the stories to read
--           at a time
-- Call      how many, whether to read whole stories, whether scheduled ones, the
--           cursor's date and id or 0 twice, the earliest date or '', the
--           greatest age or 0
-- Reply     a page. Each story is its id, date, headline and URL, and if it is
--           whole its description and details.

local pageBytes = setting(4) + 0
local stride = setting(5) + 0
local none = {}

-- append adds to page the stories in rows, which holds ids and dates.
local function append(page, rows, hashes)
  local ids, at, bytes = {}, #page, 0
  for i = 1, #rows / 2 do
    ids[i] = rows[2 * i - 1]
  end
  local columns = {}
  for h = 1, #hashes do
    columns[h] = hashes[h] and call('HMGET', hashes[h], unpack(ids)) or none
  end
  for i = 1, #ids do
    page[at + 1] = ids[i]
    page[at + 2] = rows[2 * i] + 0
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

return each(function(n, whole, editor, date, id, since, within)
  local hashes = {headlines, urls}
  if whole ~= '' then
    hashes[3] = descriptions
    hashes[4] = call('EXISTS', details) == 1 and details
  end
  local scheduled, age = newerThan(int(clock())), within + 0
  local first = editor == '' and scheduled or 0
  local stop = editor == '' and kept() or scheduled
  if id ~= '0' then
    first = math.max(first, positionAfter(date, padded(id)))
  end
  if since ~= '' then
    stop = math.min(stop, call('ZCOUNT', dates, since, '+inf'))
  end
  if age > 0 then
    stop = math.min(stop, newerThan(int(clock() - age)))
  end
  if age == 0 or (maxAge > 0 and maxAge < age) then
    age = maxAge
  end

  local page, rows, last = {0, 0, 0, 0}, none, math.min(first + n, stop)
  while first < last and page[2] < pageBytes do
    local to = math.min(first + stride, last)
    rows = call('ZREVRANGE', dates, int(first), int(to - 1), 'WITHSCORES')
    append(page, rows, hashes)
    first = to
  end
  page[1] = holds(scheduled, rows[#rows], age)
  if first < stop then
    page[3] = rows[#rows] + 0
    page[4] = rows[#rows - 1]
  end
  return page
end)
