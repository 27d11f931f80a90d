-- Reads given members.
--
-- Call   period, packed members
-- Reply  entries

return each(function(period, members)
  return entries(standings(period), split(members))
end)
