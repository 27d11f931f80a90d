-- Reads posts by id, leaving out those that are not on the wall.
--
-- Keys   wall:<wall>, posts, large
-- Call   wall, packed ids
-- Reply  how many of the ids it dealt with, their records joined
local batch = import 'batch'
local split = import 'packed'
local loadRecordsOn = import 'load'

return batch(function(wall, ids)
  local records = loadRecordsOn(wall, split(ids))
  return {#records, table.concat(records)}
end)
