-- Replaces a voter's vote on a member, and moves the score by the difference. In
-- a period, only a vote that was cast in that period is taken back.
--
-- Keys   votes:<member>, scores, and those for ties and periods
-- Call   member, the key of its votes, voter, vote (1, -1, or 0 to withdraw)
-- Reply  the previous vote, the score
local write = import 'redis'
local batch, spend = import 'batch'
local clock, int = import 'clock'
local exact, add = import 'score'
local allTime, drafts, openDrafts, scoreIn, put, storeDrafts = import 'drafts'
local readVote, writeVote = import 'votes'

local function vote(member, votesKey, voter, value)
  local previous, cast = readVote(votesKey, voter)
  if previous == value then
    return {previous, exact(scoreIn(allTime, member) or 0)}
  end
  local scores = {}
  for i, draft in ipairs(drafts) do
    local wasCounted = not draft.period or cast >= draft.period.from + 0
    local by = value - (wasCounted and previous or 0)
    scores[i] = by ~= 0 and add(scoreIn(draft, member), by)
  end
  if value == '0' then
    write('HDEL', votesKey, voter)
  else
    writeVote(votesKey, voter, value, int(clock()))
  end
  for i, draft in ipairs(drafts) do
    if scores[i] then
      put(draft, member, scores[i])
    end
  end
  spend(2 + 3 * #drafts)
  return {previous, exact(scores[1])}
end

return batch(vote, openDrafts, storeDrafts)
