-- Reads given members.
--
-- Call   period, packed members
-- Reply  entries

return each(function(period, packed)
  local at, members = standings(period), split(packed)
  return entries(at, members, variadic('ZMSCORE', at .. 'scores', members))
end)
