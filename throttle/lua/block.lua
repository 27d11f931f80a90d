-- Denies a key everything for a time. It never shortens a block.
--
-- Keys   use:<key>
-- Call   the key of the record, microseconds
-- Reply  nothing
local read = import 'redis'
local clock = import 'clock'
local batch = import 'batch'
local counter, counterOf, rewrite, saveRecord = import 'record'

return batch(function(key, micros)
  local record = read('GET', key) or ''
  local ends = math.max(counterOf(record, 'x') or 0, clock() + micros)
  saveRecord(key, rewrite(record, {x = counter('x', ends)}))
end)
