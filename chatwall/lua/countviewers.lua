-- Counts the viewers whose deadline has not passed.
--
-- Keys   viewers:<wall> or viewers
-- Call   that key
-- Reply  the number
local read = import 'redis'
local clock, int = import 'clock'
local batch = import 'batch'

return batch(function(key)
  return read('ZCOUNT', key, '(' .. int(clock()), '+inf')
end)
