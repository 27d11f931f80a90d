-- Stores a value, in place of any value or load.
--
-- Call   key, life, body
-- Reply  nothing
local batch = import 'batch'
local writeResult = import 'entry'

return batch(function(key, life, body)
  writeResult(key, 'v', life, body)
end)
