-- Removes a value, or the token of a load.
--
-- Call  key

return each(function(key)
  call('UNLINK', prefix .. key)
end)
