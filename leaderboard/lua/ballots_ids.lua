-- Reads a page of a board's members, or of the rated items.
--
-- Call   'ZSCAN' and 'scores', or 'HSCAN' and 'sums'; cursor
-- Reply  the next cursor, then the ids

return each(function(scan, key, cursor)
  local page = call(scan, prefix .. key, cursor, 'COUNT', '500')
  local result, found = {page[1]}, page[2]
  for i = 1, #found / 2 do
    result[1 + i] = found[2 * i - 1]
    budget = budget - 1 - #result[1 + i] / 128
  end
  return result
end)
