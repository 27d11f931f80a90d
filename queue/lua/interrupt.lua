-- Cancels the jobs of a tenant that one worker is running.
--
-- Call   worker, tenant
-- Reply  how many were cancelled, and whether it stopped short

return each(function(worker, name)
  shrinkFirst()
  local hands, cancelled = prefix .. 'worker:' .. worker, 0
  local held = call('HGETALL', hands)
  for i = 1, #held, 2 do
    if string.sub(held[i], 1, 1) ~= '.' and match(held[i + 1], '^%d+ %d(%S+)$') == name then
      cancelRunning(hands, held[i], held[i + 1])
      cancelled = cancelled + 1
      if budget <= 0 then
        return {cancelled, 1}
      end
    end
  end
  spend(#held / 2)
  return {cancelled, 0}
end)
