-- Deletes what a path has. The paths that redirect to it go first, a step at a
-- time, so none dangles between steps.
--
-- Keys   paths, index, prefixes, sources, destinations, arrivals
-- Call   path
-- Reply  whether the call must be made again

local function remove(path)
  local record = call('HGET', paths, path) or error('corrupt record', 0)
  spend(15, #path + #record)
  call('HDEL', paths, path)
  call('ZREM', index, path)
  call('SREM', prefixes, path)
  release(path, record)
end

return each(function(path)
  checkCase()
  if call('HEXISTS', paths, path) == 0 then
    fail('NOTFOUND', path .. ' has no route or redirect')
  end
  local leading = leadingTo(path)
  for i = 1, math.min(#leading, step) do
    remove(leading[i])
  end
  if #leading > step then
    return true
  end
  remove(path)
  if call('EXISTS', paths) == 0 then
    call('DEL', settings)
  end
  return false
end)
