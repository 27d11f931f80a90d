-- Reads the best members.
--
-- Keys   scores
-- Call   how many
-- Reply  a window

return each(function(n)
  return window(0, n - 1)
end)
