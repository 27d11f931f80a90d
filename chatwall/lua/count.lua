-- Counts a wall's posts.
--
-- Keys   wall:<wall>
-- Call   wall
-- Reply  the number

return each(function(wall)
  return call('ZCARD', wallPrefix .. wall)
end)
