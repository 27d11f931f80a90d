-- Adds a weight to a member's score.
--
-- Call   member, weight
-- Reply  the new score

return each(function(member, weight)
  present()
  local before = storedScore(member)
  store(member, before + weight * factor)
  return exact(before / factor + weight)
end)
