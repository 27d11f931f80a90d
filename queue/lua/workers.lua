-- Reads up to 1,000 workers whose leases have not ended.
--
-- Call   nothing
-- Reply  for each, its id, the number of its jobs, and its description

return each(function()
  checkPlace()
  local result = {}
  for _, worker in ipairs(call('ZRANGEBYSCORE', prefix .. 'workers', '(' .. int(clock()), '+inf', 'LIMIT', '0', '1000')) do
    local hands = prefix .. 'worker:' .. worker
    result[#result + 1] = worker
    result[#result + 1] = math.max(call('HLEN', hands) - 2, 0)
    result[#result + 1] = call('HGET', hands, '.about') or ''
    spend(3, #result[#result])
  end
  return result
end)
