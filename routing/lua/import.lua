-- Stores a route or a redirect at a path that is free.
--
-- Keys   paths, index, prefixes, sources, destinations, arrivals
-- Call   path, '1' for a prefix, the route's record or '', and for a redirect:
--        to, its spelling if it is reserved, status, a spare destination id
-- Reply  'added', 'same', or the reason for a conflict

return each(function(path, flag, record, to, spelling, status, fresh)
  checkCase()
  local asPrefix, target, id = flag ~= '', nil, nil
  if record == '' then
    target, id = finalTarget(to, spelling, fresh)
    if not target then
      return path .. ' redirects to ' .. to .. ', which has no route yet'
    end
    record = redirectRecord(status, id)
  end

  local stored = call('HGET', paths, path)
  spend(5, #record + #(stored or ''))
  if stored then
    return stored == record and isPrefix(path) == asPrefix and 'same' or path .. ' leads somewhere else'
  end
  if target then
    if isDestination(path) then
      return path .. ' is reserved by another user of the table'
    end
    arrive(id, target)
  end
  store(path, record, asPrefix)
  return 'added'
end)
