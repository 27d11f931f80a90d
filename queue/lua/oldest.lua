-- Finds, for a page of tenants, how long the oldest ready job has been ready.
--
-- Call   cursor, the rest of the last page or ''
-- Reply  the next cursor, seconds, the tenants that the budget left, packed
local read = import 'redis'
local clock = import 'clock'
local batch, spend = import 'batch'
local pack, split = import 'packed'
local jobsKey, tenantsKey, readyKey = import 'keys'
local idOfReady, secondOfReady = import 'encodings'
local checkPlace = import 'place'
local parseTenant = import 'tenants'

-- readySince returns when the first job of a list became ready, looking past up
-- to 100 cancelled ones.
local function readySince(key, holes)
  for i = 0, 100 do
    local entry = read('LINDEX', key, i)
    if not entry or not holes or i == 100 or read('HEXISTS', jobsKey, idOfReady(entry)) == 1 then
      return entry and secondOfReady(entry)
    end
    spend(2)
  end
end

return batch(function(cursor, rest)
  local scanned = rest ~= '' and {cursor, split(rest)} or read('HSCAN', tenantsKey, cursor, 'COUNT', '500')
  local found, now = scanned[2], math.floor(clock() / 1e6)
  local oldest = now
  for i = 1, #found, 2 do
    local t = parseTenant(found[i], found[i + 1])
    for priority = 1, 3 do
      if t[priority] > 0 then
        oldest = math.min(oldest, readySince(readyKey(t.name, priority), t.holes) or now)
      end
    end
    if not spend(0) then
      return {scanned[1], now - oldest, pack({unpack(found, i + 2)})}
    end
  end
  spend(#found)
  return {scanned[1], now - oldest, ''}
end, checkPlace)
