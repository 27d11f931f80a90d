-- Stores a value, in place of any value or load.
--
-- Call  key, life, body

return each(function(key, life, body)
  write(key, 'v', life, body)
end)
