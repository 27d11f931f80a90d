-- Reads the best items.
--
-- Call   'means' or 'adjusted', how many
-- Reply  the items and their scores; their sums

return each(function(order, n)
  checkRules()
  local rows, items = call('ZREVRANGE', prefix .. order, '0', int(n - 1), 'WITHSCORES'), {}
  for i = 1, #rows / 2 do
    items[i] = rows[2 * i - 1]
  end
  return {rows, sumsOfAll(items)}
end)
