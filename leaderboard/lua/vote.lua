-- Replaces a voter's vote on a member, and moves the score by the difference.
--
-- Keys   scores, votes:<member>
-- Call   member, escaped member, voter, vote (1, -1, or 0 to withdraw)
-- Reply  the previous vote, the score

return each(function(member, escaped, voter, vote)
  local votes = prefix .. 'votes:' .. escaped
  local previous = string.match(call('HGET', votes, voter) or '0 0', '^(%-?[01]) %d+$')
  if not previous then
    error('corrupt record', 0)
  end
  local score = call('ZSCORE', scores, member) or '0'
  if previous ~= vote then
    score = exact(add(score + 0, vote - previous) or fail('INVALID', tooLarge))
    if vote == '0' then
      call('HDEL', votes, voter)
    else
      call('HSET', votes, voter, vote .. ' ' .. int(clock()))
    end
    call('ZADD', scores, score, member)
  end
  return {previous, score}
end)
