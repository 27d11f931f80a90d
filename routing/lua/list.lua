-- Reads a page of the routes, or of the redirects, in byte order.
--
-- Keys   index, paths, prefixes, destinations
-- Call   where to start, as a bound of ZRANGEBYLEX; '1' for redirects
-- Reply  the path to go on after or '', then a list for each entry: its path, and a
--        route's record or else '', status, target and whether it is a prefix
local read = import 'redis'
local batch, spend = import 'batch'
local pathsKey, indexKey, checkCase, redirectOf, isPrefix, destination = import 'table'

local size = 200

return batch(function(start, redirects)
  local paths = read('ZRANGEBYLEX', indexKey, start, '+', 'LIMIT', '0', size)
  local page = {paths[size] or ''}
  for _, path in ipairs(paths) do
    local record = read('HGET', pathsKey, path)
    local status, id = redirectOf(record)
    if id and redirects ~= '' then
      table.insert(page, {path, '', status, destination(id), isPrefix(path)})
    elseif not id and redirects == '' then
      table.insert(page, {path, record})
    end
    if not spend(5, #path + #record) then
      page[1] = path
      break
    end
  end
  return page
end, checkCase)
