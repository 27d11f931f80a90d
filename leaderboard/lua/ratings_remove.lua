-- Removes an item with its ratings.
--
-- Keys   ratings:<item>, sums, means, adjusted, scale
-- Call   item, the key of its ratings
-- Reply  nothing
local write = import 'redis'
local batch = import 'batch'
local checkScale, forget = import 'ratings'

return batch(function(item, ratingsKey)
  write('UNLINK', ratingsKey)
  forget(item)
end, checkScale)
