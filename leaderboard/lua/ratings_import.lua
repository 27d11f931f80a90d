-- Adds a rating, unless the voter has rated the item.
--
-- Call   item, escaped item, voter, steps
-- Reply  'added', 'same', or the reason for a conflict

return each(function(item, escaped, voter, rating)
  checkRules()
  local ratings = prefix .. 'ratings:' .. escaped
  local stored = call('HGET', ratings, voter)
  if stored then
    return stored == rating and 'same' or 'the voter has given the item another rating'
  end
  change(item, ratings, voter, false, rating)
  return 'added'
end)
