-- Adds a vote, unless its voter has one. If it is not counted yet, it moves the
-- all-time score.
--
-- Keys   votes:<member>, scores, and those for ties
-- Call   member, the key of its votes, voter, vote, its negated time, whether it is counted
-- Reply  'added', 'same', or why not
local batch = import 'batch'
local checkRules = import 'rules'
local add = import 'score'
local allTime, scoreIn, put, storeDrafts = import 'drafts'
local readVote, writeVote = import 'votes'

return batch(function(member, votesKey, voter, value, cast, counted)
  local previous = readVote(votesKey, voter)
  if previous ~= '0' then
    return previous == value and 'same' or 'the voter has voted otherwise'
  end
  local old = scoreIn(allTime, member)
  if counted ~= '' and not old then
    return 'the vote is counted, but its member is not on the board'
  end
  local score = counted == '' and add(old, value + 0)
  writeVote(votesKey, voter, value, cast)
  if score then
    put(allTime, member, score)
  end
  return 'added'
end, checkRules, storeDrafts)
