-- Gives a path a route, in place of whatever it had.
--
-- Keys   paths, index, sources, destinations, arrivals
-- Call   path, the route's record
-- Reply  nothing

return each(function(path, route)
  local replaced = call('HGET', paths, path)
  spend(10, #route + #(replaced or ''))
  call('HSET', paths, path, route)
  call('ZADD', index, 0, path)
  release(path, replaced)
end)
