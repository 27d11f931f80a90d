-- Grants a lease if fewer than the limit are live.
--
-- Keys   held:<key>
-- Call   key, token
-- Reply  whether it was granted
local read, write = import 'redis'
local clock, int = import 'clock'
local batch, spend = import 'batch'
local limit, placesKey, keepPlaces, extend = import 'places'

return batch(function(key, token)
  local held = placesKey(key)
  local lapsed = read('ZCOUNT', held, '-inf', int(clock()))
  if read('ZCARD', held) - lapsed >= limit + 0 then
    if read('PTTL', held) == -1 then
      keepPlaces(held)
    end
    return false
  end
  extend(held, token)
  if lapsed > 0 then
    lapsed = math.min(lapsed, 100)
    spend(lapsed)
    write('ZREMRANGEBYRANK', held, '0', int(lapsed - 1))
  end
  return true
end)
