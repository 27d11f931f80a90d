-- Adds to scores. See update.

-- farFromTheLimit says whether no sum of the batch can come near 2^53.
local function farFromTheLimit(scores)
  for at = base + 2, #ARGV, 2 do
    local amount = ARGV[at] + 0
    if amount > 1e12 or amount < -1e12 then
      return false
    end
  end
  return call('ZCOUNT', scores, '4e15', '+inf') + call('ZCOUNT', scores, '-inf', '-4e15') == 0
end

return together(function()
  local scores, ARGV, reply = prefix .. 'scores', ARGV, reply
  checkCalendar()
  if width == 3 or ties ~= '' or checkRules() or not farFromTheLimit(scores) then
    return update(add)
  end
  -- On a plain board Redis can do the sums, in half the time.
  for i = 1, count do
    reply[2 + i] = call('ZINCRBY', scores, ARGV[base + 2 * i], ARGV[base + 2 * i - 1])
  end
  adopt()
  return count
end)
