-- Reads a page of all members, in an order that changes of score do not disturb.
--
-- Call   period, cursor
-- Reply  the next cursor, the members, their entries; or for a board that fits
--        in one page, a window

return each(function(period, cursor)
  local at = standings(period)
  if cursor == '0' and call('ZCARD', at .. 'scores') <= 1000 then
    return {window(at, 0, 999)}
  end
  local page, members, scores = call('ZSCAN', at .. 'scores', cursor, 'COUNT', '200'), {}, {}
  for i = 1, #page[2] / 2 do
    members[i], scores[i] = page[2][2 * i - 1], page[2][2 * i]
  end
  return {page[1], members, entries(at, members, scores)}
end)
