-- Deletes what a path has. The paths that redirect to it go first, a step at a
-- time, so none dangles between steps.
--
-- Keys   paths, index, prefixes, sources, destinations, arrivals
-- Call   path
-- Reply  whether the call must be made again

local function remove(path)
  local record = call('HGET', paths, path) or fail('NOTFOUND', path .. ' has no route or redirect')
  spend(15, #path + #record)
  call('HDEL', paths, path)
  call('ZREM', index, path)
  call('SREM', prefixes, path)
  release(path, record)
end

return each(function(path)
  local leading = call('HEXISTS', paths, path) == 1 and leadingTo(path) or {}
  for i = 1, math.min(#leading, step) do
    remove(leading[i])
  end
  if #leading > step then
    return true
  end
  remove(path)
  return false
end)
