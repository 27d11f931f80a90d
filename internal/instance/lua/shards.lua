-- Stores the number of shards for a time, unless another is stored. It never
-- shortens that time, so it is safe to repeat.
--
-- Keys   settings:shards
-- Call   the number, microseconds
-- Reply  nothing

return each(function(shards, life)
  local key = prefix .. 'settings:shards'
  local deadline, stored = string.match(call('GET', key) or '', '^(%d+) (%d+)$')
  deadline = (deadline or 0) + 0
  if deadline > clock() and stored ~= shards then
    fail('CONFLICT', 'the stored Shards is ' .. stored .. ', and this process has ' .. shards)
  end
  deadline = math.max(deadline, clock() + life)
  -- A server at maxmemory lets a script run on if its first write cannot grow.
  call('DEL', KEYS[2])
  call('SET', key, int(deadline) .. ' ' .. shards, 'PX', ttl(deadline - clock()))
end)
