-- Cancels the jobs of a tenant that one worker is running. They count as running
-- until their handlers return, and then go nowhere, but free their keys at once.
--
-- Call   worker, tenant
-- Reply  how many were cancelled, and whether it stopped short

return each(function(worker, name)
  shrinkFirst()
  local hands, marked = prefix .. 'worker:' .. worker, {}
  local held = call('HGETALL', hands)
  for i = 1, #held, 2 do
    if string.sub(held[i], 1, 1) ~= '.' and match(held[i + 1], '^%d+ %d(%S+)$') == name then
      marked[#marked + 1] = held[i]
      marked[#marked + 1] = held[i + 1] .. ' cancelled'
      wake('cancel')
      local head = load(held[i])
      release(held[i], head and head[HOLDS] or '')
      if budget <= 0 then
        break
      end
    end
  end
  local short = budget <= 0 and #marked > 0
  spend(#held / 2)
  variadic('HSET', hands, marked)
  return {#marked / 2, short}
end)
