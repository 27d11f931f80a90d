-- Finds, for a page of tenants, how long the oldest ready job has been ready.
--
-- Call   cursor, the rest of the last page or ''
-- Reply  the next cursor, seconds, the tenants that the budget left, packed

-- readySince returns when the first job of a list became ready, looking past up
-- to 100 cancelled ones.
local function readySince(key, holes)
  for i = 0, 100 do
    local entry = call('LINDEX', key, i)
    if not entry or not holes or i == 100 or call('HEXISTS', jobs, string.sub(entry, 1, idEnd)) == 1 then
      return entry and tonumber(string.sub(entry, idEnd + 1), 10)
    end
    spend(2)
  end
end

return each(function(cursor, rest)
  checkPlace()
  local scanned = rest ~= '' and {cursor, split(rest)} or call('HSCAN', roll, cursor, 'COUNT', '500')
  local found, now = scanned[2], math.floor(clock() / 1e6)
  local oldest = now
  for i = 1, #found, 2 do
    local counts = {match(found[i + 1], '^(%d+) (%d+) (%d+)')}
    for priority = 1, #counts do
      if counts[priority] ~= '0' then
        oldest = math.min(oldest, readySince(readyKey(found[i], priority), string.find(found[i + 1], 'holes', 1, true)) or now)
      end
    end
    if budget <= 0 then
      return {scanned[1], now - oldest, pack({unpack(found, i + 2)})}
    end
  end
  spend(#found)
  return {scanned[1], now - oldest, ''}
end)
