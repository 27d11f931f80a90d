-- Stores a route or a redirect at a path that is free.
--
-- Keys   paths, index, prefixes, sources, destinations, arrivals
-- Call   path, '1' for a prefix, the route's record or '', and for a redirect: the
--        path's digest, status, to, its spelling if it is reserved, a spare destination id
-- Reply  'added', 'same', or the reason for a conflict
local read = import 'redis'
local batch, spend = import 'batch'
local pathsKey, checkCase, redirectRecord, isPrefix = import 'table'
local isDestination, placeDestination, store, finalTarget = import 'edit'

return batch(function(path, prefixFlag, record, digest, status, to, spelling, spareID)
  local asPrefix, target, id = prefixFlag ~= '', nil, nil
  if record == '' then
    target, id = finalTarget(to, spelling, spareID)
    if not target then
      return path .. ' redirects to ' .. to .. ', which has no route yet'
    end
    record = redirectRecord(status, id)
  end
  local stored = read('HGET', pathsKey, path)
  spend(5, #record + #(stored or ''))
  if stored then
    local isSame = stored == record and isPrefix(path) == asPrefix
    return isSame and 'same' or path .. ' leads somewhere else'
  end
  if target then
    if isDestination(path, digest) then
      return path .. ' is reserved by another user of the table'
    end
    placeDestination(id, target)
  end
  store(path, record, asPrefix)
  return 'added'
end, checkCase)
