-- Stores a route or a redirect at a path that is free.
--
-- Keys   paths, index, prefixes, sources, destinations, arrivals
-- Call   path, '1' for a prefix, the route's record or '', and for a redirect:
--        to, its spelling if it is reserved, another form in which it may be
--        stored, status, a spare destination id
-- Reply  'added', 'same', or the reason for a conflict

return each(function(path, flag, record, to, spelling, otherForm, status, fresh)
  local asPrefix = flag ~= ''
  local stored = call('HGET', paths, path)
  spend(5, #record + #(stored or ''))
  local function holds(wanted)
    return stored == wanted and isPrefix(path) == asPrefix
  end

  local target, id
  if record == '' then
    if stored then
      local _, otherID = finalTarget(otherForm, otherForm, fresh)
      if holds(redirectRecord(status, otherID)) then
        return 'same'
      end
    end
    target, id = finalTarget(to, spelling, fresh)
    if not target then
      return path .. ' redirects to ' .. to .. ', which has no route yet'
    end
    record = redirectRecord(status, id)
  end

  if stored then
    return holds(record) and 'same' or path .. ' leads somewhere else'
  end
  if not target then
    store(path, record, asPrefix)
  elseif isDestination(path) then
    return path .. ' is reserved by another user of the table'
  else
    arrive(id, target)
    store(path, record, asPrefix)
  end
  return 'added'
end)
