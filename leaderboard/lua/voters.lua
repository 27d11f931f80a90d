-- Reads a page of the votes on a member.
--
-- Keys   votes:<member>
-- Call   escaped member, cursor
-- Reply  the next cursor, then each voter, vote and time

return each(function(member, cursor)
  local scanned = call('HSCAN', prefix .. 'votes:' .. member, cursor, 'COUNT', '500')
  local result, found = {scanned[1]}, scanned[2]
  for i = 1, #found, 2 do
    local value, cast = string.match(found[i + 1], '^(%S*) ?(.*)')
    result[#result + 1] = found[i]
    result[#result + 1] = value
    result[#result + 1] = cast
    spend(2, #found[i])
  end
  return result
end)
