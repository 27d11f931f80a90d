-- Makes a path redirect. The paths that redirect to it go first, a step at a
-- time, so there is no chain between steps.
--
-- Keys   paths, index, prefixes, sources, destinations, arrivals
-- Call   from, its digest, status, to, its spelling if it is reserved, a spare destination id
-- Reply  whether the call must be made again
local fail = import 'redis'
local batch = import 'batch'
local checkCase, redirectRecord = import 'table'
local leadingTo, placeDestination, store, finalTarget, repoint = import 'edit'

return batch(function(from, digest, status, to, spelling, spareID)
  local target, id = finalTarget(to, spelling, spareID)
  if not target then
    fail('NOTFOUND', to .. ' has no route of its own')
  end
  local isSpellingOfFrom = string.sub(id, 1, #digest) == digest
  if target == from or isSpellingOfFrom then
    fail('CONFLICT', to .. ' redirects to ' .. from .. ', so this is a loop')
  end
  local leading = leadingTo(from, digest)
  placeDestination(id, target)
  if repoint(leading, id) then
    return true
  end
  store(from, redirectRecord(status, id), false)
  return false
end, checkCase)
