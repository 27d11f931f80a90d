-- Reads a link's visits on some dates.
--
-- Keys   link:<code>, days:<code>
-- Call   the keys of the link and its days, packed dates, today's start and end
-- Reply  for each date, the visits or nil
local read = import 'redis'
local batch, spend = import 'batch'
local split = import 'packed'
local find, checkToday = import 'link'

return batch(function(linkKey, daysKey, packedDates, from, to)
  find(linkKey)
  checkToday(from, to)
  local dates = split(packedDates)
  spend(2 * #dates)
  return read('HMGET', daysKey, unpack(dates))
end)
