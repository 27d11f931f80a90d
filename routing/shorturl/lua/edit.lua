-- Changes some fields of a link that exists.
--
-- Keys   link:<code>
-- Call   code, the link's key, packed field names and values
-- Reply  the link
local write, variadic = import 'redis'
local batch = import 'batch'
local split = import 'packed'
local find, describe = import 'link'

return batch(function(code, linkKey, changes)
  find(linkKey)
  variadic(write, 'HSET', linkKey, split(changes))
  return describe(code)
end)
