-- Sets, replaces or takes back a voter's rating of an item.
--
-- Keys   ratings:<item>, sums, means, adjusted, scale
-- Call   item, the key of its ratings, voter, steps or '' to withdraw
-- Reply  nothing
local read = import 'redis'
local batch = import 'batch'
local checkScale, change = import 'ratings'

return batch(function(item, ratingsKey, voter, steps)
  local previous, rating = read('HGET', ratingsKey, voter), steps ~= '' and steps
  if previous or rating then
    change(item, ratingsKey, voter, previous, rating)
  end
end, checkScale)
