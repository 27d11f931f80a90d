-- Reads a page of viewers.
--
-- Keys   viewers:<wall>, viewers, visits:<user>, profiles:<wall>
-- Call   wall or '' for all, cursor
-- Reply  the next cursor, then each user and profile

return each(function(wall, cursor)
  local scanned = call('ZSCAN', viewersOf(wall), cursor, 'COUNT', '100')
  local result, found = {scanned[1]}, scanned[2]
  for i = 1, #found, 2 do
    if found[i + 1] + 0 > clock() then
      local on = wall ~= '' and wall or call('ZRANGE', prefix .. 'visits:' .. found[i], '-1', '-1')[1] or ''
      local profile = call('HGET', prefix .. 'profiles:' .. on, found[i]) or ''
      result[#result + 1] = found[i]
      result[#result + 1] = profile
      spend(3, #profile)
    end
  end
  return result
end)
