-- Removes a member. The half-life goes with the last one.
--
-- Keys   scores:<era>, state
-- Call   member
-- Reply  nothing
local read, write = import 'redis'
local batch = import 'batch'
local stateKey, scoresKey, olderKey, findEra, dropFaded = import 'trending'

local function remove(member)
  write('ZREM', scoresKey, member)
  if olderKey then
    write('ZREM', olderKey, member)
  end
end

local function after()
  dropFaded()
  if read('EXISTS', scoresKey, olderKey or scoresKey) == 0 then
    write('DEL', stateKey)
  end
end

return batch(remove, findEra, after)
