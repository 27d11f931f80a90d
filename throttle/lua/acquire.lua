-- Grants a lease if fewer than the limit are live.
--
-- Keys   held:<key>
-- Call   key, token
-- Reply  whether it was granted

return each(function(key, token)
  local held = places(key)
  local lapsed = call('ZCOUNT', held, '-inf', int(now))
  if call('ZCARD', held) - lapsed >= limit then
    if call('PTTL', held) == -1 then
      keep(held)
    end
    return false
  end
  extend(held, token)
  if lapsed > 0 then
    lapsed = math.min(lapsed, 100)
    spend(lapsed)
    call('ZREMRANGEBYRANK', held, '0', int(lapsed - 1))
  end
  return true
end)
