-- What Incr, Set and KeepBest share. The first argument of each call is a member.
local read = import 'redis'
local column, spend = import 'batch'
local exact = import 'score'
local allTime, drafts, openDrafts, scoreIn, put = import 'drafts'

-- beginUpdates opens the drafts, and reads the batch's all-time scores at once.
local function beginUpdates()
  openDrafts()
  local members = column(1)
  local stored = read('ZMSCORE', allTime.key, unpack(members))
  for i = 1, #members do
    allTime.old[members[i]] = stored[i] and stored[i] + 0
  end
end

-- updatePeriods changes a member's score in every period, or in none.
local function updatePeriods(member, amount, combine)
  local scores = {}
  for i = 2, #drafts do
    scores[i] = combine(scoreIn(drafts[i], member), amount)
  end
  for i = 2, #drafts do
    if scores[i] ~= scoreIn(drafts[i], member) then
      put(drafts[i], member, scores[i])
    end
  end
  spend(3 * (#drafts - 1))
end

-- update returns the member's all-time score. combine takes a score or false, and the
-- amount, and returns the new score.
local function update(member, amount, combine)
  local old = allTime.new[member] or allTime.old[member]
  local score = combine(old, amount + 0)
  if drafts[2] then
    updatePeriods(member, amount + 0, combine)
  end
  if score ~= old then
    put(allTime, member, score)
  end
  -- Redis would cut off the fraction of a number.
  return score % 1 == 0 and score or exact(score)
end

return {beginUpdates, update}
