-- Gives a path a route.
--
-- Keys   paths, index, prefixes, sources, destinations, arrivals
-- Call   path, the route's record, '1' for a prefix, '1' if the path must be free
-- Reply  nothing

return each(function(path, route, asPrefix, ifFree)
  checkCase()
  if ifFree ~= '' and call('HEXISTS', paths, path) == 1 then
    fail('CONFLICT', path .. ' has a route or a redirect')
  end
  store(path, route, asPrefix ~= '')
end)
