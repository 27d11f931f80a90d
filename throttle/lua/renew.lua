-- Extends a live lease. It never revives one, so it is safe to repeat.
--
-- Keys   held:<key>
-- Call   key, token
-- Reply  whether the lease is still held
local read, shrinkFirst = import 'redis'
local clock = import 'clock'
local batch = import 'batch'
local placesKey, extend = import 'places'

return batch(function(key, token)
  local held = placesKey(key)
  local deadline = read('ZSCORE', held, token)
  if not deadline or deadline + 0 <= clock() then
    return false
  end
  extend(held, token)
  return true
end, shrinkFirst)
