-- Moves a route and leaves a redirect. All the route's old paths share one
-- destination, which moves with it, so they stay one hop away. A destination is
-- always a route, so no loop can form.
--
-- Keys   paths, index, sources, destinations, arrivals
-- Call   from, to, a destination id for a route that has none yet
-- Reply  nothing

return each(function(from, to, fresh)
  local route = call('HGET', paths, from) or fail('NOTFOUND', from .. ' has no route')
  local replaced = call('HGET', paths, to)
  spend(25, #route + #(replaced or ''))
  if redirectOf(route) then
    fail('NOTFOUND', from .. ' has moved already')
  end
  if replaced and not redirectOf(replaced) then
    fail('CONFLICT', to .. ' has a route')
  end

  local id = call('HGET', arrivals, from) or fresh
  call('HSET', destinations, id, to)
  call('HSET', paths, to, route, from, '>301 ' .. id)
  call('ZADD', index, 0, to)
  call('ZADD', sources, 0, id .. from)
  call('HSET', arrivals, to, id)
  call('HDEL', arrivals, from)
  release(to, replaced)
end)
