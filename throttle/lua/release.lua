-- Frees the place of one lease, and wakes those who wait. It is safe to repeat.
--
-- Keys   held:<key>
-- Call   key, token
-- Reply  nothing

return each(function(key, token)
  if call('ZREM', places(key), token) == 1 then
    wake(key)
  end
end)
