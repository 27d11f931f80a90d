-- Reads members in order, from those whose scores are in a range.
--
-- Call   period, how many to skip, how many, the best and the worst score or ''
-- Reply  a window

return each(function(period, skip, n, best, worst)
  local at = standings(period)
  local from, last = skip + 0, math.huge
  if best ~= '' then
    from = from + countBetter(at .. 'scores', best)
  end
  if worst ~= '' then
    last = countBetter(at .. 'scores', worst) + call('ZCOUNT', at .. 'scores', worst, worst) - 1
  end
  return window(at, from, math.min(from + n - 1, last))
end)
