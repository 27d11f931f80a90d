-- Reads posts by id, leaving out those that are not on the wall.
--
-- Keys   wall:<wall>, posts, large
-- Call   wall, packed ids
-- Reply  how many of the ids it dealt with, their records joined

return each(function(wall, ids)
  local records = loadOn(wall, split(ids))
  return {#records, table.concat(records)}
end)
