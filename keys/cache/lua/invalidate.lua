-- Removes a value, or the token of a load.
--
-- Call   key
-- Reply  nothing
local write = import 'redis'
local batch = import 'batch'

return batch(function(key)
  write('UNLINK', key)
end)
