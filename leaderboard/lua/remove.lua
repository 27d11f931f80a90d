-- Removes a member from all standings, with its data and its votes.
--
-- Call   member, escaped member
-- Reply  nothing

local function removeFrom(at, member)
  local score = call('ZSCORE', at .. 'scores', member)
  if score then
    call('ZREM', at .. 'scores', member)
    if ties ~= '' then
      unindex(at, member, exact(score + 0))
    end
  end
  return score and call('EXISTS', at .. 'scores') == 0
end

return each(function(member, escaped)
  checkRules()
  local periods = call('ZRANGE', prefix .. 'periods', '0', '-1')
  spend(10 + 2 * #periods)
  for _, name in ipairs(periods) do
    if removeFrom(prefix .. name .. ':', member) then
      call('ZREM', prefix .. 'periods', name)
    end
  end
  if removeFrom(prefix, member) then
    call('DEL', rules, settings, prefix .. 'sequence', prefix .. 'periods')
  end
  call('HDEL', data, member)
  call('UNLINK', prefix .. 'votes:' .. escaped)
  adoptUnlessEmpty()
end)
