-- Reads the best members of each era that has any, for Go to merge.
--
-- Keys   scores:<era>, state
-- Call   how many
-- Reply  for each era: its inflation, members and stored scores
local read = import 'redis'
local batch, spend = import 'batch'
local era, firstEra, exact, keyOf, inflation, findEra = import 'trending'

return batch(function(n)
  local list = {}
  for live = firstEra, era do
    local rows = read('ZREVRANGE', keyOf(live), '0', n - 1, 'WITHSCORES')
    spend(5 + #rows)
    table.insert(list, exact(inflation(live)))
    table.insert(list, rows)
  end
  return list
end, findEra)
