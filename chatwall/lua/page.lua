-- What the scripts that read logs share.

-- page returns a wall's events after a position, as a list that starts with
--   'end' or 'more', then each event's position and record. The record is ''
--            unless the post is on the wall now.
--   'reset'  and the wall's position, if the log does not hold the one given
--   'failed' and the reason
local function page(wall, position)
  local start, events, number = locate(wall, position)
  spend(5)
  if not start then
    return {'reset', head(wall)}
  elseif events == 0 then
    return {'end'}
  end
  local entries = call('LRANGE', logPrefix .. wall, int(start), int(start + chunk - 1))
  local ids = {}
  for i = 1, #entries do
    -- Only these kinds of event show the post.
    ids[i] = string.match(entries[i], '^[pie](%d+)') or ''
  end
  local records = loadOn(wall, ids)
  local result = {#records < events and 'more' or 'end'}
  for i = 1, #records do
    result[2 * i] = int(number + i) .. '.' .. entries[i]
    result[2 * i + 1] = records[i]
  end
  spend(2 * #entries)
  return result
end

-- attempt turns a failure into a page, so that Go can tell a fault in the data,
-- which ends a watch, from a fault in the connection, which does not.
local function attempt(read, ...)
  local ok, result = pcall(read, ...)
  return ok and result or {'failed', reasonOf(result)}
end

