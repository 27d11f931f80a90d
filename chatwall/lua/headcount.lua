-- Counts viewers.
--
-- Keys   viewers:<wall>, viewers
-- Call   wall, or '' for all
-- Reply  the number

return each(function(wall)
  return call('ZCOUNT', viewersOf(wall), '(' .. int(clock()), '+inf')
end)
