-- Reads a page of viewers.
--
-- Keys   viewers:<wall>, viewers, visits:<user>, profiles:<wall>
-- Call   wall or '' for all, cursor
-- Reply  the next cursor, then each user and profile

return each(function(wall, cursor)
  local scanned = call('ZSCAN', viewersOf(wall), cursor, 'COUNT', '150')
  local found, now, own, byWall = scanned[2], clock(), prefix .. 'visits:', {}
  for i = 1, #found, 2 do
    if found[i + 1] + 0 > now then
      local on = wall ~= '' and wall or call('ZRANGE', own .. found[i], '-1', '-1')[1] or ''
      local users = byWall[on] or {}
      byWall[on], users[#users + 1] = users, found[i]
    end
  end
  local result, bytes = {scanned[1]}, 0
  for on, users in pairs(byWall) do
    local profiles, n = variadic('HMGET', prefix .. 'profiles:' .. on, users), #result
    for i = 1, #users do
      result[n + 2 * i - 1], result[n + 2 * i] = users[i], profiles[i] or ''
      bytes = bytes + #users[i] + #result[n + 2 * i]
    end
  end
  spend(#found, bytes)
  return result
end)
