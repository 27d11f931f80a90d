-- Looks up paths, and reads the records of many with one command.
--
-- Keys   paths, prefixes, destinations
-- Call   path
-- Reply  nil for a miss; a route's record; or '', status and target for a redirect.
--        Below a prefix, the rest of the path follows.
local read = import 'redis'
local batch, column, spend = import 'batch'
local pathsKey, checkCase, redirectOf, destination = import 'table'

-- How many records are read at once: so few that the largest cannot stall Redis.
local stride = 32

local paths, served = column(1), 0

-- The records that were read last, and the number of paths before theirs.
local records, skipped = {}, 0

-- The search of prefixes, which is loaded only for a path that needs it.
local searchPrefixes

local function lookup(path)
  served = served + 1
  if served > skipped + #records then
    records = read('HMGET', pathsKey, unpack(paths, served, math.min(served + stride - 1, #paths)))
    skipped = served - 1
  end
  local record = records[served - skipped]
  if not record then
    if not searchPrefixes then
      local inherited = import 'prefixes'
      searchPrefixes = inherited
    end
    return searchPrefixes(path)
  end
  local status, id = redirectOf(record)
  if id then
    local target = destination(id)
    spend(3, #target)
    return {'', status, target}
  end
  spend(0, #record)
  return record
end

return batch(lookup, checkCase)
