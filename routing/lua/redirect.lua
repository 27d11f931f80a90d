-- Makes a path redirect. The paths that redirect to it go first, a step at a
-- time, so there is no chain between steps.
--
-- Keys   paths, index, prefixes, sources, destinations, arrivals
-- Call   from, to, its spelling if it is reserved, status, a spare destination id
-- Reply  whether the call must be made again

return each(function(from, to, spelling, status, fresh)
  checkCase()
  local target, id = finalTarget(to, spelling, fresh)
  if not target then
    fail('NOTFOUND', to .. ' has no route of its own')
  end
  if target == from or isSpellingOf(from, id) then
    fail('CONFLICT', to .. ' redirects to ' .. from .. ', so this is a loop')
  end
  local leading = leadingTo(from)
  arrive(id, target)
  if repoint(leading, id) then
    return true
  end
  store(from, redirectRecord(status, id), false)
  return false
end)
