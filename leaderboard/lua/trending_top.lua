-- Reads the best members of both eras, for Go to merge.
--
-- Call   how many
-- Reply  for each era: its inflation, members and stored scores

return each(function(n)
  local era, now = present()
  local list = {}
  for held = era - 1, era do
    local factor = inflation(held, now)
    local rows = call('ZREVRANGEBYSCORE', scoresOf(held), '+inf', exact(faded * factor), 'WITHSCORES', 'LIMIT', '0', n)
    spend(5 + #rows)
    list[#list + 1] = exact(factor)
    list[#list + 1] = rows
  end
  return list
end)
