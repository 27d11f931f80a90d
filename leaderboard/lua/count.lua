-- Counts members.
--
-- Call   period
-- Reply  the number

return each(function(period)
  return call('ZCARD', standings(period) .. 'scores')
end)
