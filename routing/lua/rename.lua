-- Moves a route and leaves a redirect. All the route's old paths share one
-- destination, which moves with it, so they stay one hop away.
--
-- Keys   paths, index, prefixes, sources, destinations, arrivals
-- Call   from, to, a destination id for a route that has none yet
-- Reply  whether the call must be made again

return each(function(from, to, fresh)
  checkCase()
  local route = call('HGET', paths, from) or fail('NOTFOUND', from .. ' has no route')
  local replaced = call('HGET', paths, to)
  spend(10, #route + #(replaced or ''))
  if redirectOf(route) then
    fail('NOTFOUND', from .. ' has moved already')
  end
  if replaced and not redirectOf(replaced) then
    fail('CONFLICT', to .. ' has a route')
  end
  if isDestination(to) then
    fail('CONFLICT', to .. ' is reserved by another user of the table')
  end
  local asPrefix = isPrefix(from)
  local _, depth = string.gsub(to, '/', '/')
  if asPrefix and depth > maxDepth then
    fail('INVALID', 'to has ' .. depth .. ' segments; the limit for a prefix is ' .. maxDepth)
  end

  local id = call('HGET', arrivals, from) or fresh
  -- A path that was reserved may have redirects to its other spellings.
  if repoint(leadingToSpellings(from), id) then
    arrive(id, from)
    return true
  end
  arrive(id, to)
  call('HDEL', arrivals, from)
  store(from, redirectRecord('0', id), asPrefix)
  store(to, route, asPrefix)
  return false
end)
