-- Reads a member and its neighbours.
--
-- Call   period, member, how many on each side
-- Reply  a window

return each(function(period, member, side)
  local at = standings(period)
  local position = positionOf(at, member) or fail('NOTFOUND', 'the member is not on the board')
  return window(at, math.max(position - side, 0), position + side)
end)
