-- Extends a live lease. It never revives one, so it is safe to repeat.
--
-- Keys   held:<key>
-- Call   key, token
-- Reply  whether the lease is still held

return each(function(key, token)
  local held = places(key)
  local deadline = call('ZSCORE', held, token)
  if not deadline or deadline + 0 <= now then
    return false
  end
  -- A server at maxmemory lets a script run on if its first write shrinks.
  call('ZREM', held, token)
  extend(held, token)
  return true
end)
