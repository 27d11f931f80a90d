-- Reads a page of a wall's events, for a watcher that is behind the others.
--
-- Keys   log:<wall>, trimmed, wall:<wall>, posts, large
-- Call   wall, position
-- Reply  a page

return each(function(wall, position)
  return attempt(page, wall, position)
end)
