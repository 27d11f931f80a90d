-- Adds a weight to a member's score.
--
-- Call   member, weight
-- Reply  the new score

return each(function(member, weight)
  local era, now, written = present()
  local factor = inflation(era, now)
  local before = storedScore(member, era, now)
  store(member, before + weight * factor, era, now, written)
  return exact(before / factor + weight)
end)
