-- Reads a member's score.
--
-- Call   member
-- Reply  the score

return each(function(member)
  present()
  return exact(storedScore(member) / factor)
end)
