-- Reads a member and its neighbours.
--
-- Keys   scores, data, and those for ties
-- Call   member, how many on each side
-- Reply  a window
local fail = import 'redis'
local batch = import 'batch'
local findStandings, positionOf, window = import 'standings'

return batch(function(member, side)
  local position = positionOf(member) or fail('NOTFOUND', 'the member is not on the board')
  return window(math.max(position - side, 0), position + side)
end, findStandings)
