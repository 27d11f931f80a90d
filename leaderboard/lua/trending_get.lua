-- Reads a member's score.
--
-- Call   member
-- Reply  the score

return each(function(member)
  local era, now = present()
  return exact(storedScore(member, era, now) / inflation(era, now))
end)
