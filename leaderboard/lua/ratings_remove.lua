-- Removes an item with its ratings.
--
-- Call   item, escaped item
-- Reply  nothing

return each(function(item, escaped)
  checkRules()
  call('UNLINK', prefix .. 'ratings:' .. escaped)
  forget(item)
end)
