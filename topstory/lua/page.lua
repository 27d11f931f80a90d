-- Reads public stories, or scheduled ones, latest date first, from the top or
-- after a cursor. A page that grows too large is cut short.
--
-- Keys   dates, the hashes
-- Call   how many, whether to read whole stories, whether scheduled ones, whether the
--        caller caches, the cursor's date and id or '' twice, the earliest date or '',
--        the greatest age or 0
-- Reply  the time until a scheduled story is due or 0, the bytes of text, whether more
--        follow; then each story's id, date, headline and URL, and if it is whole its
--        description and details
local read = import 'redis'
local clock, int = import 'clock'
local batch, options, spend = import 'batch'
local datesKey, headlinesKey, urlsKey, descriptionsKey, detailsKey = import 'story'
local countNewer, countScheduled, countKept, rankAfter, untilDue = import 'feed'

-- The last two of the feed's options: the bytes that end a page, and the stories to read at a time.
local pageBytes, stride = select(3, options())

-- appendStories adds to page the stories from one rank up to another, with a text from each
-- of the hashes, and returns their bytes. A hash that is false has no texts.
local function appendStories(page, from, to, hashes)
  local rows, ids = read('ZREVRANGE', datesKey, int(from), int(to - 1), 'WITHSCORES'), {}
  for i = 1, #rows / 2 do
    ids[i] = rows[2 * i - 1]
  end
  local columns = {}
  for h = 1, #hashes do
    columns[h] = hashes[h] and read('HMGET', hashes[h], unpack(ids)) or {}
  end
  local at, bytes = #page, 0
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
  spend(3 * #ids, bytes)
  return bytes
end

return batch(function(n, whole, forEditor, caches, afterDate, afterID, since, within)
  local hashes = {headlinesKey, urlsKey}
  if whole ~= '' then
    hashes[3], hashes[4] = descriptionsKey, read('EXISTS', detailsKey) == 1 and detailsKey
  end
  -- The stories asked for have the ranks from first up to stop.
  local scheduled = countScheduled()
  local first, stop = 0, scheduled
  if forEditor == '' then
    first, stop = scheduled, countKept()
  end
  if afterID ~= '' then
    first = math.max(first, rankAfter(afterDate, afterID))
  end
  if since ~= '' then
    stop = math.min(stop, read('ZCOUNT', datesKey, since, '+inf'))
  end
  if within ~= '0' then
    stop = math.min(stop, countNewer(int(clock() - within)))
  end

  local page, bytes, last = {0, 0, false}, 0, math.min(first + n, stop)
  while first < last and bytes < pageBytes + 0 do
    local to = math.min(first + stride, last)
    bytes = bytes + appendStories(page, first, to, hashes)
    first = to
  end
  page[1], page[2], page[3] = caches ~= '' and untilDue(scheduled) or 0, bytes, first < stop
  return page
end)
