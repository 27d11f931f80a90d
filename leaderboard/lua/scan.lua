-- Reads a page of all members, in an order that changes of score do not disturb.
--
-- Call   period, cursor
-- Reply  the next cursor, entries

return each(function(period, cursor)
  local at = standings(period)
  local scanned, members = call('ZSCAN', at .. 'scores', cursor, 'COUNT', '200'), {}
  for i = 1, #scanned[2], 2 do
    members[#members + 1] = scanned[2][i]
  end
  return {scanned[1], entries(at, members)}
end)
