-- Gives a path a route.
--
-- Keys   paths, index, prefixes, sources, destinations, arrivals
-- Call   path, the route's record, '1' for a prefix, '1' if the path must be free
-- Reply  nothing
local read, fail = import 'redis'
local batch = import 'batch'
local pathsKey, checkCase = import 'table'
local store = import 'edit'

return batch(function(path, route, asPrefix, ifFree)
  if ifFree ~= '' and read('HEXISTS', pathsKey, path) == 1 then
    fail('CONFLICT', path .. ' has a route or a redirect')
  end
  store(path, route, asPrefix ~= '')
end, checkCase)
