-- Reads a page of all members, in an order that changes of score do not disturb.
--
-- Keys   scores, data, and those for ties
-- Call   cursor
-- Reply  the next cursor, the members, their entries; or for a board that fits
--        in one page, a window
local read = import 'redis'
local batch = import 'batch'
local scoresKey, findStandings, window, entries = import 'standings'

return batch(function(cursor)
  if cursor == '0' and read('ZCARD', scoresKey) <= 1000 then
    return {window(0, 999)}
  end
  local nextCursor, rows = unpack(read('ZSCAN', scoresKey, cursor, 'COUNT', '200'))
  local members, scores = {}, {}
  for i = 1, #rows / 2 do
    members[i], scores[i] = rows[2 * i - 1], rows[2 * i]
  end
  return {nextCursor, members, entries(members, scores)}
end, findStandings)
