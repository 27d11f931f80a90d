-- Reads the best items.
--
-- Call   'means' or 'adjusted', how many
-- Reply  for each item: its id, its score, its sums

return each(function(order, n)
  checkScale()
  local rows, list = call('ZREVRANGE', prefix .. order, '0', int(n - 1), 'WITHSCORES'), {}
  for i = 1, #rows, 2 do
    list[#list + 1] = rows[i]
    list[#list + 1] = rows[i + 1]
    appendSums(list, rows[i])
  end
  return list
end)
