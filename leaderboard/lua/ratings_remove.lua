-- Removes an item with its ratings.
--
-- Call   item, escaped item
-- Reply  nothing

return each(function(item, escaped)
  checkScale()
  call('UNLINK', prefix .. 'ratings:' .. escaped)
  forget(item)
end)
