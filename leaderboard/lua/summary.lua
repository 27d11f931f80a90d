-- Reads an item's sums.
--
-- Keys   scale, sums
-- Call   item
-- Reply  count, steps, and the two halves of the sum of the squares

return each(function(item)
  checkScale()
  return {sumsOf(item)}
end)
