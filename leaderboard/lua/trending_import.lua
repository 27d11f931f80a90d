-- Adds a member with the score that it had at some time, unless it has one.
--
-- Call   member, score, time
-- Reply  'added', 'same', or the reason for a conflict

return each(function(member, score, at)
  present()
  if at - now > halfLife then
    return 'At is more than a half-life in the future'
  end
  score = score * 2 ^ ((at - now) / halfLife)
  score = score >= faded and score * factor or 0
  local stored = storedScore(member)
  if math.abs(stored - score) <= score * 1e-9 then
    return 'same'
  elseif stored > 0 then
    return 'the member has another score'
  end
  store(member, score)
  return 'added'
end)
