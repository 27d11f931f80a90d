-- Reads a page of all members. Members only move to later eras, so going
-- through the eras in order misses none.
--
-- Keys   scores:<era>, state
-- Call   era, cursor or '' for the first page
-- Reply  the next era and cursor, or 0 and ''; the time; the inflation, members and stored scores
local read = import 'redis'
local batch, spend = import 'batch'
local now, era, firstEra, exact, keyOf, inflation, findEra = import 'trending'

return batch(function(scanned, cursor)
  scanned = scanned + 0
  if cursor == '' or scanned < era - 1 then
    scanned, cursor = firstEra, '0'
  end
  local nextCursor, rows = unpack(read('ZSCAN', keyOf(scanned), cursor, 'COUNT', '1000'))
  local inflated = exact(inflation(scanned))
  spend(#rows)
  if nextCursor ~= '0' then
    return {scanned, nextCursor, now, inflated, rows}
  elseif scanned < era then
    return {scanned + 1, '0', now, inflated, rows}
  end
  return {0, '', now, inflated, rows}
end, findEra)
