-- Deletes what a path has. The paths that redirect to it go first, a step at a
-- time, so none dangles between steps.
--
-- Keys   paths, index, prefixes, sources, destinations, arrivals
-- Call   path, its digest
-- Reply  whether the call must be made again
local read, write, fail, corrupt = import 'redis'
local batch, spend = import 'batch'
local settings = import 'settings'
local pathsKey, indexKey, prefixesKey, checkCase, redirectOf = import 'table'
local step, leadingTo, dropSource = import 'edit'

local function remove(path)
  local record = read('HGET', pathsKey, path) or corrupt()
  spend(15, #path + #record)
  write('HDEL', pathsKey, path)
  write('ZREM', indexKey, path)
  write('SREM', prefixesKey, path)
  local _, id = redirectOf(record)
  if id then
    dropSource(id, path)
  end
end

return batch(function(path, digest)
  if read('HEXISTS', pathsKey, path) == 0 then
    fail('NOTFOUND', path .. ' has no route or redirect')
  end
  local leading = leadingTo(path, digest)
  for i = 1, math.min(#leading, step) do
    remove(leading[i])
  end
  if #leading > step then
    return true
  end
  remove(path)
  if read('EXISTS', pathsKey) == 0 then
    write('DEL', settings)
  end
  return false
end, checkCase)
