-- Reads one tenant, or those with the largest backlogs.
--
-- Call   tenant or '', how many
-- Reply  for each, its name, ready, scheduled, running and dead jobs, whether it
--        is paused, its weight and its cap

return each(function(only, n)
  checkPlace()
  local names = only ~= '' and {only} or call('ZREVRANGE', prefix .. 'backlogs', '0', int(n - 1))
  local result = {}
  for _, name in ipairs(names) do
    local t = tenant(name)
    for _, value in ipairs({name, t[1] + t[2] + t[3], call('ZCARD', prefix .. 'scheduled:' .. name), t.running,
      call('ZCARD', prefix .. 'dead:' .. name), t.paused or 0, t.weight or 1, t.cap or 0}) do
      result[#result + 1] = value
    end
  end
  spend(6 * #names)
  return result
end)
