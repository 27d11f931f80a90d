-- Reads the sums of items.
--
-- Call   packed items
-- Reply  for each item, its sums or nil

return each(function(items)
  checkRules()
  return sumsOfAll(split(items))
end)
