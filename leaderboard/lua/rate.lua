-- Sets or replaces a voter's rating of an item.
--
-- Call   item, escaped item, voter, steps
-- Reply  nothing

return each(function(item, escaped, voter, rating)
  checkRules()
  local ratings = prefix .. 'ratings:' .. escaped
  change(item, ratings, voter, call('HGET', ratings, voter), rating)
end)
