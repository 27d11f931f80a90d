-- Stores a route or a redirect at a path that is free.
--
-- Keys   paths, index, prefixes, sources, destinations, arrivals
-- Call   path, '1' for a prefix, the route's record or '', and for a redirect:
--        to, '1' if to is reserved, status, a spare destination id
-- Reply  'added', 'same', or the reason for a conflict

return each(function(path, flag, record, to, reserved, status, fresh)
  local asPrefix, target = flag ~= '', nil
  if record == '' then
    target = finalTarget(to, reserved)
    if not target then
      return path .. ' redirects to ' .. to .. ', which has no route yet'
    end
    record = redirectRecord(status, call('HGET', arrivals, target) or fresh)
  end

  local stored = call('HGET', paths, path)
  spend(5, #record + #(stored or ''))
  if stored then
    return stored == record and isPrefix(path) == asPrefix and 'same' or path .. ' leads somewhere else'
  end
  if not target then
    store(path, record, asPrefix)
  elseif call('HEXISTS', arrivals, path) == 1 then
    return path .. ' is reserved by another user of the table'
  else
    redirect(path, {}, target, status, asPrefix, fresh)
  end
  return 'added'
end)
