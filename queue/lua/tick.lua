-- Adds the job of a periodic entry's tick, unless that tick or a later one has
-- made one, and notes the next tick.
--
-- Call   entry, next tick or '' to only read, tick or '', the job's id, lane, terms, body
-- Reply  the next tick that was stored or 0, and whether a job was added

-- A removed entry's key goes this long after its next tick.
local keep = 90 * 86400e6

local function tick(i, entry, upcoming, time, id, lane, terms, body)
  local key = prefix .. 'periodic:' .. entry
  local last, stored = match(call('GET', key) or '', '^(%d+) (%d+)$')
  last = last or '0'
  local added = false
  if time ~= '' and time + 0 > last + 0 then
    local failures = #notes
    added = not admit(i, id, lane, terms, body)
    commit()
    if #notes > failures then
      return false
    end
    last = time
  end
  if upcoming ~= '' then
    call('SET', key, last .. ' ' .. upcoming, 'PX', ttl(math.max(upcoming - clock(), 0) + keep))
  end
  return {stored or 0, added}
end

return together(function()
  takePlace()
  for i = 1, count do
    local ok, result = pcall(tick, i, unpack(ARGV, base + 7 * i - 6, base + 7 * i))
    if not ok then
      reject(i, result)
    end
    reply[2 + i] = ok and result
  end
  flush()
  return count
end)
