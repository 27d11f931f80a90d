-- locate returns a job's state, its lane, its time or 0, and the hash of the worker
-- that holds it. head is what load returned.
local function locate(id, head)
  if not head and call('HEXISTS', jobs, id) == 0 then
    fail('NOTFOUND', 'there is no job ' .. id)
  end
  local lane = head and match(head[LANE], '^[123]%S+$')
  if not lane then
    -- A corrupt job is dead once a worker has seen it, and that index has its tenant.
    local member = call('ZSCAN', prefix .. 'dead', '0', 'MATCH', id .. ' *', 'COUNT', '5000')[2][1]
    lane = member and '2' .. match(member, '%S*$') or error('corrupt record', 0)
  end
  local name = string.sub(lane, 2)
  local time = call('ZSCORE', prefix .. 'dead:' .. name, id)
  if time then
    return 'dead', lane, time + 0
  end
  time = call('ZSCORE', prefix .. 'scheduled:' .. name, id .. string.sub(lane, 1, 1))
  if time then
    return 'scheduled', lane, time + 0
  end
  for _, worker in ipairs(tenant(name).running > 0 and call('ZRANGE', prefix .. 'workers', '0', '-1') or {}) do
    spend(1)
    if call('HEXISTS', prefix .. 'worker:' .. worker, id) == 1 then
      return 'running', lane, 0, prefix .. 'worker:' .. worker
    end
  end
  if call('HEXISTS', prefix .. 'clearing', name) == 1 then
    fail('CONFLICT', "the tenant's jobs are being deleted")
  end
  return 'ready', lane, 0
end

