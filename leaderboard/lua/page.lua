-- Reads members in order, from those whose scores are in a range.
--
-- Keys   scores, data, and those for ties
-- Call   how many to skip, how many, the best and the worst score or ''
-- Reply  a window
local read = import 'redis'
local batch = import 'batch'
local ties, ascending = import 'rules'
local scoresKey, findStandings, countBetter, window = import 'standings'

return batch(function(skip, n, best, worst)
  local from = skip + (best == '' and 0 or countBetter(scoresKey, best))
  local to = from + n - 1
  if worst ~= '' then
    local noWorse = read('ZCOUNT', scoresKey, ascending and '-inf' or worst, ascending and worst or '+inf')
    to = math.min(to, noWorse - 1)
  end
  -- The first member of a range ties with none before it.
  local rank = skip == '0' and ties ~= 'dense' and from + 1
  return window(from, to, rank)
end, findStandings)
