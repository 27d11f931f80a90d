-- Looks up paths, many with one command.
--
-- Keys   paths, destinations
-- Call   path
-- Reply  '' for a miss, or a record: a route's handler and parameters, or a
--        redirect's '', status and target

-- Few enough that the largest records cannot stall Redis.
local stride = 32

local function follow(status, id)
  local target = call('HGET', destinations, id)
  spend(3, #(target or ''))
  return target and pack({'', status, target})
end

return together(function()
  local served = 0
  repeat
    local last = math.min(served + stride, count)
    local records = call('HMGET', paths, unpack(ARGV, base + served + 1, base + last))
    local bytes = 0
    for i = 1, last - served do
      local record = records[i]
      local status, id = redirectOf(record)
      if status then
        record = follow(status, id)
      end
      record = record or ''
      bytes = bytes + #record
      reply[2 + served + i] = record
    end
    served = last
  until served == count or not spend(stride, bytes)
  return served
end)
