-- Moves a route and leaves a redirect. All the route's old paths share one
-- destination, which moves with it, so they stay one hop away.
--
-- Keys   paths, index, prefixes, sources, destinations, arrivals
-- Call   from, its digest, to, its digest, why `to` cannot be a prefix or '', a spare destination id
-- Reply  whether the call must be made again
local read, write, fail = import 'redis'
local batch, spend = import 'batch'
local pathsKey, checkCase, redirectRecord, redirectOf, isPrefix = import 'table'
local arrivalsKey, step, sourcesOf, isDestination, placeDestination, store, repoint = import 'edit'

return batch(function(from, fromDigest, to, toDigest, tooDeep, spareID)
  local route = read('HGET', pathsKey, from) or fail('NOTFOUND', from .. ' has no route')
  local replaced = read('HGET', pathsKey, to)
  local asPrefix = isPrefix(from)
  spend(10, #route + #(replaced or ''))
  if redirectOf(route) then
    fail('NOTFOUND', from .. ' has moved already')
  elseif replaced and not redirectOf(replaced) then
    fail('CONFLICT', to .. ' has a route')
  elseif isDestination(to, toDigest) then
    fail('CONFLICT', to .. ' is reserved by another user of the table')
  elseif asPrefix and tooDeep ~= '' then
    fail('INVALID', tooDeep)
  end

  local id = read('HGET', arrivalsKey, from) or spareID
  -- A path that was reserved may have redirects to its other spellings.
  if repoint(sourcesOf(fromDigest, step + 1), id) then
    placeDestination(id, from)
    return true
  end
  placeDestination(id, to)
  write('HDEL', arrivalsKey, from)
  store(from, redirectRecord('0', id), asPrefix)
  store(to, route, asPrefix)
  return false
end, checkCase)
