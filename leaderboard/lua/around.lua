-- Reads a member and its neighbours.
--
-- Keys   scores
-- Call   member, how many on each side
-- Reply  a window

return each(function(member, side)
  local position = locate('ZREVRANK', member)
  return window(math.max(position - side, 0), position + side)
end)
