-- Adds a rating, unless the voter has rated the item.
--
-- Keys   ratings:<item>, sums, means, adjusted, scale
-- Call   item, the key of its ratings, voter, steps
-- Reply  'added', 'same', or why not
local read = import 'redis'
local batch = import 'batch'
local checkScale, change = import 'ratings'

return batch(function(item, ratingsKey, voter, rating)
  local stored = read('HGET', ratingsKey, voter)
  if stored then
    return stored == rating and 'same' or 'the voter has given the item another rating'
  end
  change(item, ratingsKey, voter, false, rating)
  return 'added'
end, checkScale)
