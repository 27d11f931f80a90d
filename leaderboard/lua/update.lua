-- Adds to a score, replaces it, or replaces it with a better one: for all time and in
-- each present period, or nowhere.
--
-- Keys   scores, and those for ties and periods
-- Call   member, amount, 'add' or 'set' or 'best'
-- Reply  the all-time score
local batch = import 'batch'
local ascending = import 'rules'
local add = import 'score'
local storeDrafts = import 'drafts'
local beginUpdates, update = import 'update'

local combine = {add = add}

function combine.set(_, score)
  return score
end

function combine.best(old, score)
  local better = ascending and math.min or math.max
  return better(old or score, score)
end

return batch(function(member, amount, how)
  return update(member, amount, combine[how])
end, beginUpdates, storeDrafts)
