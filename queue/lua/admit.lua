-- Stores jobs that may be delayed or have keys, in the order of the calls.
--
-- Call   whether it waits for replicas, then what admit takes
-- Reply  the id of the job that this one duplicates, or nil
local write = import 'redis'
local batch = import 'batch'
local stateKey = import 'keys'
local takePlace = import 'place'
local save = import 'tenants'
local admit = import 'admit'

return batch(function(waits, ...)
  local twin = admit(...)
  if twin and waits ~= '' then
    -- WAIT covers only its connection's writes, so a duplicate makes one too.
    write('HINCRBY', stateKey, 'waits', '1')
  end
  return twin
end, takePlace, save)
