-- Adds to scores, with one read and one write for the whole batch.
--
-- Keys   scores
-- Call   member, amount
-- Reply  the new score

return together(function()
  local members, ARGV = {}, ARGV
  for i = 1, count do
    members[i] = ARGV[base + 2 * i - 1]
  end
  local stored = call('ZMSCORE', scores, unpack(members))
  local places, sums, changes, n = {}, {}, {}, 0
  for i = 1, count do
    local member = members[i]
    local place = places[member]
    local sum = add(place and sums[place] or (stored[i] or 0) + 0, ARGV[base + 2 * i] + 0)
    if sum then
      if not place then
        n = n + 1
        place = n
        places[member] = n
      end
      local text = exact(sum)
      sums[place], changes[2 * place - 1], changes[2 * place] = sum, text, member
      reply[2 + i] = sum % 1 == 0 and sum or text
    else
      reject(i, 'INVALID ' .. tooLarge)
      reply[2 + i] = false
    end
  end
  if n > 0 then
    call('ZADD', scores, unpack(changes))
  end
  return count
end)
