-- Replaces a voter's rating of an item, and keeps the item's sums in step.
--
-- Keys   scale, sums, ratings:<item>
-- Call   item, escaped item, voter, steps
-- Reply  nothing

return each(function(item, escaped, voter, rating)
  local ratings = prefix .. 'ratings:' .. escaped
  local hasScale = checkScale()
  local n, steps, high, low = sumsOf(item)
  local stored = call('HGET', ratings, voter)
  local previous = (stored or 0) + 0
  low = low + rating * rating - previous * previous
  local carry = math.floor(low / 10 ^ 12)
  call('HSET', ratings, voter, rating)
  call('HSET', sums, item,
    string.format('%d %d %d %d', stored and n or n + 1, steps + rating - previous, high + carry, low - carry * 10 ^ 12))
  if not hasScale then
    call('SET', scale, setting(1))
  end
end)
