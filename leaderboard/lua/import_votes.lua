-- Adds votes, unless their voters have one. Those that are not counted yet move
-- the all-time score.
--
-- Call   member, escaped member, voter, vote, time, whether it is counted
-- Reply  'added', 'same', or why not

local function importVote(member, escaped, voter, value, cast, counted)
  local votes = prefix .. 'votes:' .. escaped
  local stored = call('HGET', votes, voter)
  if stored then
    return string.match(stored, '^%S*') == value and 'same' or 'the voter has voted otherwise'
  end
  local old = scoreOn(sheet(''), member)
  if counted ~= '' and not old then
    return 'the vote is counted, but its member is not on the board'
  end
  local score = counted == '' and add(old, value + 0)
  -- An imported vote is in no period's score, so its time is kept as one that is
  -- before them all: negated.
  call('HSET', votes, voter, value .. ' ' .. int(-cast))
  if score then
    put(sheet(''), member, old, score)
  end
  return 'added'
end

return together(function()
  return serve(function(at)
    return importVote(unpack(ARGV, at + 1, at + 6))
  end)
end)
