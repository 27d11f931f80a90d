-- Reads the sums of items.
--
-- Keys   sums
-- Call   packed items
-- Reply  for each item, its sums or nil
local batch = import 'batch'
local split = import 'packed'
local checkScale, storedSums = import 'ratings'

return batch(function(items)
  return storedSums(split(items))
end, checkScale)
