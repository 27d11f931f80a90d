-- Reads a page of the routes, or of the redirects, in byte order.
--
-- Keys   index, paths, prefixes, destinations
-- Call   the path to start after, '1' for redirects
-- Reply  a list: the path to go on after or '', then each path and its record,
--        which for a redirect is '', status, target, and '1' for a prefix

local size = 200

return each(function(after, redirects)
  checkCase()
  local found = call('ZRANGEBYLEX', index, after == '' and '-' or '(' .. after, '+', 'LIMIT', 0, size)
  local page = {#found == size and found[size] or ''}
  for _, path in ipairs(found) do
    local record = call('HGET', paths, path)
    local status, id = redirectOf(record)
    if (status ~= nil) == (redirects ~= '') then
      page[#page + 1] = path
      page[#page + 1] = status and pack({'', status, destination(id), isPrefix(path) and '1' or ''}) or record
    end
    if not spend(5, #path + #record) then
      page[1] = path
      break
    end
  end
  return page
end)
