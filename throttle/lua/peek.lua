-- Reports how a key stands, and charges nothing. It only settles the record,
-- which is safe to repeat.
--
-- Keys   use:<key>, use:<key>:<counter>, ever:<key>
-- Call   the key of the record, cost
-- Reply  as that of allow.lua
local read = import 'redis'
local batch = import 'batch'
local readRules = import 'rules'
local inspect = import 'decide'

return batch(function(key, cost)
  return inspect(key, read('GET', key) or '', cost + 0)
end, readRules)
