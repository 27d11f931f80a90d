-- Reads the records of many posts, as far as the budget goes.
local read, variadic = import 'redis'
local spend = import 'batch'
local postsKey, largeKey, wallPrefix = import 'keys'

-- The most ids that one command asks for.
local chunk = 128

-- loadRecords returns the records of the first ids: at least one, and then as many as
-- the script has time for. The record of the id '' is ''.
local function loadRecords(ids)
  local records
  for first = 1, #ids, chunk do
    local found = read('HMGET', postsKey, unpack(ids, first, math.min(first + chunk - 1, #ids)))
    local bytes = 0
    records = records or found
    for j = 1, #found do
      local i, record = first + j - 1, found[j]
      if record then
        bytes = bytes + #record
      elseif ids[i] == '' then
        record = ''
      elseif i == 1 or spend(0) then
        record = read('HGET', largeKey, ids[i]) or ''
        spend(2, #record)
      else
        return {unpack(records, 1, i - 1)}
      end
      records[i] = record
    end
    if not spend(#found / 2, bytes) then
      break
    end
  end
  return records or {}
end

-- loadRecordsOn is loadRecords, with '' for the posts that are not on the wall.
local function loadRecordsOn(wall, ids)
  local scores, wanted = variadic(read, 'ZMSCORE', wallPrefix .. wall, ids), {}
  for i = 1, #ids do
    wanted[i] = scores[i] and ids[i] or ''
  end
  spend(#ids / 2)
  return loadRecords(wanted)
end

-- excerpt returns the first records, joined, and then each id that is left to fetch.
local function excerpt(ids)
  local records = loadRecords(ids)
  spend(5 + #ids / 4)
  return table.concat(records), unpack(ids, #records + 1)
end

return {chunk, loadRecordsOn, excerpt}
