-- Frees the place of one lease, and wakes those who wait. It is safe to repeat.
--
-- Keys   held:<key>
-- Call   key, token
-- Reply  nothing
local write = import 'redis'
local batch, wake = import 'batch'
local placesKey = import 'places'

return batch(function(key, token)
  if write('ZREM', placesKey(key), token) == 1 then
    wake(key)
  end
end)
