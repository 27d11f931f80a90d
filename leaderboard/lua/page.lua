-- Reads members in order, from those whose scores are in a range.
--
-- Call   period, how many to skip, how many, the best and the worst score or ''
-- Reply  a window

return each(function(period, skip, n, best, worst)
  local at = standings(period)
  local scores, from, last = at .. 'scores', skip + 0, math.huge
  if best ~= '' then
    from = from + countBetter(scores, best)
  end
  if worst ~= '' then
    last = call('ZCOUNT', scores, ascending and '-inf' or worst, ascending and worst or '+inf') - 1
  end
  -- The first member of a range ties with none before it.
  return window(at, from, math.min(from + n - 1, last), skip == '0' and ties ~= 'dense' and from + 1)
end)
