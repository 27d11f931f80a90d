-- Reads the sums of items.
--
-- Call   packed items
-- Reply  for each item: count, steps, and the two halves of the sum of the squares

return each(function(items)
  checkScale()
  local list = {}
  for _, item in ipairs(split(items)) do
    appendSums(list, item)
  end
  return list
end)
