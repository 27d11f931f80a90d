-- Says which walls have changed since a cursor in the store's log, and reads
-- pages of events. It reads pages only at the end of that log, so the cursor
-- vouches for them: if Redis loses an event, it no longer holds the cursor.
--
-- Keys   changes, log:<wall>, trimmed, wall:<wall>, posts, large
-- Call   cursor, cursor in the joins and leaves, packed pairs of a wall and a position
-- Reply  a list of 'end', 'more' or 'reset', the new cursor and the entries
--        passed, or of 'failed' and the reason; what comingsSince returns;
--        then pages for the first walls

local function cursorAt(number, gone)
  local entry = number > gone and call('LINDEX', changes, int(number - gone - 1)) or ''
  return int(number) .. '.' .. string.match(entry, '^%S*')
end

local function changedSince(cursor)
  local gone, last = bounds(changes, changesField)
  local number = (string.match(cursor, '^%d+') or -1) + 0
  if number < gone or number > last or cursorAt(number, gone) ~= cursor then
    return {'reset', cursorAt(last, gone)}
  end
  local result = {'end', cursor}
  while number < last do
    if #result > 2 and not spend(0) then
      result[1] = 'more'
      break
    end
    local entries = call('LRANGE', changes, int(number - gone), int(number - gone + 31))
    local joined = table.concat(entries, '\n')
    result[#result + 1] = joined
    number = number + #entries
    spend(#entries / 2, #joined)
  end
  result[2] = cursorAt(number, gone)
  return result
end

return each(function(cursor, since, packed)
  local result = {attempt(changedSince, cursor), attempt(comingsSince, since)}
  if result[1][1] == 'end' or result[1][1] == 'reset' then
    local walls = split(packed)
    for i = 1, #walls, 2 do
      result[#result + 1] = attempt(page, walls[i], walls[i + 1])
      if not spend(2) then
        break
      end
    end
  end
  return result
end)
