-- Reads a shard's counters.
--
-- Call   nothing
-- Reply  ready, scheduled, running, done, failed, paused, dead, a risky eviction
--        policy or '', then done and failed for each of the last 60 minutes

return each(function()
  checkPlace()
  local result = call('HMGET', state, 'ready', 'scheduled', 'running', 'done', 'failed', 'paused')
  for i = 1, 6 do
    result[i] = result[i] or 0
  end
  result[7], result[8] = call('ZCARD', prefix .. 'dead'), evictionRisk() or ''
  for ago = 59, 0, -1 do
    local minute = call('HMGET', prefix .. 'minute:' .. int(clock() / 60e6 - ago), 'done', 'failed')
    result[#result + 1] = minute[1] or 0
    result[#result + 1] = minute[2] or 0
  end
  return result
end)
