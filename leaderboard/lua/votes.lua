-- Reads one voter's votes on members.
--
-- Keys   votes:<member>
-- Call   voter, packed escaped members
-- Reply  1, -1 or 0 for each

return each(function(voter, members)
  local votes = split(members)
  for i, member in ipairs(votes) do
    votes[i] = string.match(call('HGET', prefix .. 'votes:' .. member, voter) or '0', '^%S*')
  end
  spend(2 * #votes)
  return votes
end)
