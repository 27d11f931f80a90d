-- Reads one voter's ratings.
--
-- Call   voter, packed escaped items
-- Reply  for each item: the steps, or -1

return each(function(voter, items)
  checkScale()
  local list = split(items)
  spend(2 * #list, #items)
  for i = 1, #list do
    list[i] = call('HGET', prefix .. 'ratings:' .. list[i], voter) or -1
  end
  return list
end)
