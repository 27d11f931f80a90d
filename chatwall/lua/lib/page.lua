-- A page is a list that starts with a status, which readPage in event.go reads:
--   'end' or 'more'  then what was read
--   'reset'          and the present position, if the log does not hold the one given
--   'failed'         and the reason
local read, attempt = import 'redis'
local int = import 'clock'
local spend = import 'batch'
local logPrefix = import 'keys'
local parseEvent, position, head, locate = import 'log'
local chunk, loadRecordsOn = import 'load'

-- eventsSince returns a page of a wall's events, each as its position and a record. The
-- record is '' unless the event shows the post, and that is on the wall now.
local function eventsSince(wall, from)
  local start, events, number = locate(wall, from)
  spend(5)
  if not start then
    return {'reset', head(wall)}
  elseif events == 0 then
    return {'end'}
  end
  local entries, ids = read('LRANGE', logPrefix .. wall, int(start), int(start + chunk - 1)), {}
  for i = 1, #entries do
    local kind, id = parseEvent(entries[i])
    local showsPost = kind == 'p' or kind == 'i' or kind == 'e'
    ids[i] = showsPost and id or ''
  end
  local records = loadRecordsOn(wall, ids)
  local page = {#records < events and 'more' or 'end'}
  for i = 1, #records do
    page[2 * i], page[2 * i + 1] = position(number + i, entries[i]), records[i]
  end
  spend(2 * #entries)
  return page
end

-- pageOrFailure turns a failure into a page, so that Go can tell a fault in the data,
-- which ends a watch, from a fault in the connection, which does not.
local function pageOrFailure(readPage, ...)
  local ok, result = attempt(readPage, ...)
  return ok and result or {'failed', result}
end

return {eventsSince, pageOrFailure}
