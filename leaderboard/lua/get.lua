-- Reads one member.
--
-- Keys   scores
-- Call   member
-- Reply  member, score, rank

return each(function(member)
  local score = locate('ZSCORE', member)
  return {member, score, rankOf(score)}
end)
