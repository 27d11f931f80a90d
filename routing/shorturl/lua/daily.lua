-- Reads a link's visits on some dates.
--
-- Keys   link:<code>, days:<code>
-- Call   code, packed dates, today's start and end
-- Reply  for each date, the visits or nil

return each(function(code, packed, from, to)
  find(code)
  checkToday(from, to)
  local dates = split(packed)
  spend(2 * #dates)
  return variadic('HMGET', prefix .. 'days:' .. code, dates)
end)
