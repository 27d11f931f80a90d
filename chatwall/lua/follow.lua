-- Says which walls have changed and who has come or gone, and reads pages of events.
-- It reads those only at the end of the log of changes, so the cursor there vouches for
-- them: if Redis loses an event, it no longer holds the cursor.
--
-- Keys   changes, those of replay.lua and of leave.lua
-- Call   cursor in the changes, cursor in the joins and leaves, packed pairs of a wall and a position
-- Reply  the pages of changesSince and presenceSince, then of eventsSince for the first walls
local read, corrupt = import 'redis'
local int = import 'clock'
local batch, spend = import 'batch'
local split = import 'packed'
local changesKey, presenceKey, allVisitsKey, profilesPrefix = import 'keys'
local changesField, bounds, position = import 'log'
local eventsSince, pageOrFailure = import 'page'
local labelAt, parsePresence, sweepVisits = import 'presence'

-- A cursor in the changes is an entry's number and its random value.
local function cursorAt(number, gone)
  local entry = number > gone and read('LINDEX', changesKey, int(number - gone - 1)) or ''
  return position(number, string.match(entry, '^%S*'))
end

-- changesSince returns a page of the new cursor, then runs of entries, one to a line.
local function changesSince(cursor)
  local gone, last = bounds(changesKey, changesField)
  local number = (string.match(cursor, '^%d+') or -1) + 0
  if number < gone or number > last or cursorAt(number, gone) ~= cursor then
    return {'reset', cursorAt(last, gone)}
  end
  local runs, hasTime = {}, true
  while number < last and hasTime do
    local entries = read('LRANGE', changesKey, int(number - gone), int(number - gone + 31))
    local run = table.concat(entries, '\n')
    table.insert(runs, run)
    number = number + #entries
    hasTime = spend(#entries / 2, #run)
  end
  return {number < last and 'more' or 'end', cursorAt(number, gone), unpack(runs)}
end

-- A cursor in the joins and leaves is a label. It ends with ' idle' if there were no viewers,
-- so the log may since have expired with nothing missed. indexAfter returns where the
-- entries after it start, or nil if some are lost.
local function indexAfter(label, wasIdle)
  local _, first = labelAt('0')
  local index = (string.match(label, '^%d+') or 0) - first + 1
  if index > 0 and labelAt(int(index - 1)) == label then
    return index
  elseif wasIdle and first + 0 <= 1 then
    return 0
  end
end

-- presenceSince returns a page of the new cursor, then the kind, wall, user and profile
-- of each join and leave. The cursor '' is the present.
local function presenceSince(cursor)
  local moreToSweep = sweepVisits(40)
  local label, suffix = string.match(cursor, '^(%S*)(.*)')
  local latest = labelAt('-1')
  local status, reached, found = 'end', latest, {}
  if cursor ~= '' and label ~= latest then
    local start = indexAfter(label, suffix == ' idle')
    status = start and 'end' or 'reset'
    for _, entry in ipairs(start and read('LRANGE', presenceKey, int(start), int(start + 99)) or {}) do
      local at, kind, wall, user = parsePresence(entry)
      reached = at or corrupt()
      local profile = kind == 'j' and read('HGET', profilesPrefix .. wall, user) or ''
      local n = #found
      found[n + 1], found[n + 2], found[n + 3], found[n + 4] = kind, wall, user, profile
    end
  end
  if reached == latest and read('EXISTS', allVisitsKey) == 0 then
    reached = latest .. ' idle'
  elseif status == 'end' and (moreToSweep or reached ~= latest) then
    status = 'more'
  end
  return {status, reached, unpack(found)}
end

return batch(function(changesCursor, presenceCursor, packed)
  local changes = pageOrFailure(changesSince, changesCursor)
  local pages = {changes, pageOrFailure(presenceSince, presenceCursor)}
  local isAtEnd = changes[1] == 'end' or changes[1] == 'reset'
  local wanted = isAtEnd and split(packed) or {}
  for i = 1, #wanted, 2 do
    table.insert(pages, pageOrFailure(eventsSince, wanted[i], wanted[i + 1]))
    if not spend(2) then
      break
    end
  end
  return pages
end)
