-- Takes back a voter's rating of an item.
--
-- Call   item, escaped item, voter
-- Reply  nothing

return each(function(item, escaped, voter)
  checkRules()
  local ratings = prefix .. 'ratings:' .. escaped
  local previous = call('HGET', ratings, voter)
  if previous then
    change(item, ratings, voter, previous, false)
  end
end)
