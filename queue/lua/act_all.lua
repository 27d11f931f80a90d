-- Retries or deletes dead jobs, oldest first, as far as the budget goes.
--
-- Call   'retry' or 'delete', tenant or '', how many to pass over, the most to take
-- Reply  how many it changed, how many it had to leave, how many were dead before

return each(function(action, only, skip, most)
  checkPlace()
  shrinkFirst()
  local index = prefix .. (only == '' and 'dead' or 'dead:' .. only)
  local total, changed, left = call('ZCARD', index), 0, 0
  for _, member in ipairs(call('ZRANGE', index, skip, int(skip + math.min(most + 0, 400) - 1))) do
    local ok, refusal = pcall(withDead[action], match(member, '^%S*'), only ~= '' and only or match(member, '%S*$'))
    if ok and not refusal then
      changed = changed + 1
    else
      left = left + 1
    end
    if not spend(1) then
      break
    end
  end
  flush()
  return {changed, left, total}
end)
