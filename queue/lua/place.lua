-- Checks the shard's place, and stores it if there is none and the caller asks.
--
-- Call   whether to store it
-- Reply  whether it is stored
local batch = import 'batch'
local checkPlace, takePlace = import 'place'

return batch(function(store)
  if store ~= '' then
    takePlace()
  end
  return checkPlace() and 1 or 0
end)
