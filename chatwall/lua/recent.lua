-- Reads the last posts of a wall, and its position at the same instant.
--
-- Keys   wall:<wall>, log:<wall>, trimmed, posts, large
-- Call   wall, minus the number of posts
-- Reply  the position, the records joined, then the ids that are left to fetch

return each(function(wall, first)
  local ids = call('ZRANGE', wallPrefix .. wall, first, '-1')
  local records = load(ids)
  local result = {head(wall), table.concat(records)}
  for i = #records + 1, #ids do
    result[#result + 1] = ids[i]
  end
  spend(5 + #ids / 4)
  return result
end)
