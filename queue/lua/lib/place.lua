-- Each shard stores its place, such as "2/4". The one option of every script is
-- the place that this process takes it for.
local read, write, fail = import 'redis'
local options = import 'batch'
local stateKey = import 'keys'

-- checkPlace refuses a process that counts or orders the shards differently. It
-- returns whether a place is stored.
local function checkPlace()
  local stored = read('HGET', stateKey, 'shard')
  if stored and stored ~= options() then
    fail('CONFLICT', 'the stored data is shard ' .. stored .. ', and this process takes it for shard ' .. options())
  end
  return stored
end

-- takePlace is checkPlace for a script that stores things: it stores the place
-- too, if there is none.
local function takePlace()
  if not checkPlace() then
    write('HSET', stateKey, 'shard', (options()))
  end
end

return {checkPlace, takePlace}
