-- Stores the number of shards for a time, unless another is stored. It never
-- shortens that time, so it is safe to repeat.
--
-- Keys   settings:shards
-- Call   the number; microseconds, or 0 only to compare
-- Reply  nothing
local prefix, read, write, shrinkFirst, fail = import 'redis'
local clock, int, ttl = import 'clock'
local batch = import 'batch'

return batch(function(shards, life)
  local key = prefix .. 'settings:shards'
  local deadline, stored = string.match(read('GET', key) or '', '^(%d+) (%d+)$')
  deadline = (deadline or 0) + 0
  if deadline > clock() and stored ~= shards then
    fail('CONFLICT', 'the stored Shards is ' .. stored .. ', and this process has ' .. shards)
  end
  if life ~= '0' and clock() + life > deadline then
    shrinkFirst()
    write('SET', key, int(clock() + life) .. ' ' .. shards, 'PX', ttl(life))
  end
end)
