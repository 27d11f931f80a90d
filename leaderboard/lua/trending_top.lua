-- Reads the best members of each era that has any, for Go to merge.
--
-- Call   how many
-- Reply  for each era: its inflation, members and stored scores

return each(function(n)
  present()
  local list = {}
  for held = older and era - 1 or era, era do
    local rows = call('ZREVRANGE', scoresOf(held), '0', int(n - 1), 'WITHSCORES')
    spend(5 + #rows)
    list[#list + 1] = exact(inflation(held))
    list[#list + 1] = rows
  end
  return list
end)
