-- A ballot is a vote or a rating. Each member or item has a hash of them by voter,
-- whose key is `hashes` and then its escaped id. Lists of ids are between spaces.
local read = import 'redis'
local spend = import 'batch'

-- castBy returns a voter's ballot on each id, or false.
local function castBy(hashes, voter, ids)
  local found = {}
  for id in string.gmatch(ids, '[^ ]+') do
    found[#found + 1] = read('HGET', hashes .. id, voter)
  end
  spend(2 * #found, #ids)
  return found
end

-- scanBallots reads ids in order, the first from a cursor, until one has more than a
-- page of ballots or the script has done enough. It returns the cursor of the last id
-- read, and then a list of voters and their ballots for each.
local function scanBallots(hashes, cursor, ids)
  local result = {'0'}
  for id in string.gmatch(ids, '[^ ]+') do
    local page = read('HSCAN', hashes .. id, cursor, 'COUNT', '400')
    local found, bytes = page[2], #id
    cursor = page[1]
    result[1], result[#result + 1] = cursor, found
    for i = 1, #found do
      bytes = bytes + #found[i]
    end
    if not spend(2 + #found / 2, bytes) or cursor ~= '0' then
      break
    end
  end
  return result
end

return {castBy, scanBallots}
