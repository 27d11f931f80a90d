-- Removes a link and its counts.
--
-- Keys   link:<code>, days:<code>, codes
-- Call   code, the keys of the link and its days
-- Reply  nothing
local read, write = import 'redis'
local batch = import 'batch'
local settings = import 'settings'
local codesKey, find = import 'link'

return batch(function(code, linkKey, daysKey)
  find(linkKey)
  write('UNLINK', linkKey, daysKey)
  write('ZREM', codesKey, code)
  if read('EXISTS', codesKey) == 0 then
    write('DEL', settings)
  end
end)
