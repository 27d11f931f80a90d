-- Adds the job of a periodic entry's tick, unless that tick or a later one has
-- made one, and notes the next tick.
--
-- Call   entry, next tick or '' to only read, tick or '', then what admit takes
-- Reply  the next tick that was stored or 0, and whether a job was added
local prefix, read, write = import 'redis'
local clock, ttl = import 'clock'
local batch = import 'batch'
local takePlace = import 'place'
local save = import 'tenants'
local admit = import 'admit'

-- A removed entry's key goes this long after its next tick.
local keepEntry = 90 * 86400e6

return batch(function(entry, upcoming, time, ...)
  local key = prefix .. 'periodic:' .. entry
  local last, stored = string.match(read('GET', key) or '', '^(%d+) (%d+)$')
  last = last or '0'
  local added = false
  if time ~= '' and time + 0 > last + 0 then
    added, last = not admit(...), time
  end
  if upcoming ~= '' then
    write('SET', key, last .. ' ' .. upcoming, 'PX', ttl(math.max(upcoming - clock(), 0) + keepEntry))
  end
  return {stored or 0, added}
end, takePlace, save)
