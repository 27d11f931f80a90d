-- Reads the best items.
--
-- Keys   means or adjusted, sums
-- Call   the key of the list, how many
-- Reply  the items and their scores; their sums
local read = import 'redis'
local batch = import 'batch'
local checkScale, storedSums = import 'ratings'

return batch(function(listKey, n)
  local rows, items = read('ZREVRANGE', listKey, '0', n - 1, 'WITHSCORES'), {}
  for i = 1, #rows / 2 do
    items[i] = rows[2 * i - 1]
  end
  return {rows, storedSums(items)}
end, checkScale)
