-- Replaces a voter's vote on a member, and moves the score by the difference. In
-- a period, only a vote that was cast in that period is taken back.
--
-- Keys   votes:<member>, and those of the standings
-- Call   member, escaped member, voter, vote (1, -1, or 0 to withdraw), present periods
-- Reply  the previous vote, the score

local function vote(member, escaped, voter, value, periods)
  local votes, list = prefix .. 'votes:' .. escaped, sheetsOf(periods)
  local previous, cast = string.match(call('HGET', votes, voter) or '0 0', '^(%-?[01]) (%-?%d+)$')
  if not previous then
    error('corrupt record', 0)
  end
  if previous == value then
    return {previous, exact(scoreOn(list[1], member) or 0)}
  end
  local olds, news = {}, {}
  for j, s in ipairs(list) do
    local by = value - ((not s.from or cast + 0 >= s.from + 0) and previous or 0)
    olds[j] = scoreOn(s, member)
    news[j] = by ~= 0 and add(olds[j], by)
  end
  if value == '0' then
    call('HDEL', votes, voter)
  else
    call('HSET', votes, voter, value .. ' ' .. int(clock()))
  end
  for j, s in ipairs(list) do
    if news[j] then
      put(s, member, olds[j], news[j])
    end
  end
  spend(5)
  return {previous, exact(news[1])}
end

return together(function()
  checkCalendar()
  return serve(function(at)
    return vote(unpack(ARGV, at + 1, at + 5))
  end)
end)
