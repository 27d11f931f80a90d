-- Sets aside all of a tenant's waiting and dead jobs in one step. sweep deletes
-- them later.
--
-- Call   tenant, a random id
-- Reply  how many jobs there were; then, if the tenant has running jobs, the workers

return eachEdit(function(name, id)
  takePlace()
  local function setAside(key, kind, suffix)
    if call('EXISTS', key) == 1 then
      local hidden = 'trash:' .. kind .. ':' .. id .. suffix
      call('RENAME', key, prefix .. hidden)
      call('RPUSH', trash, hidden .. ' ' .. name)
      call('HSET', prefix .. 'clearing', name, ' ' .. id)
    end
  end
  local t, scheduled, dead = tenant(name), prefix .. 'scheduled:' .. name, prefix .. 'dead:' .. name
  local waiting = call('ZCARD', scheduled)
  local total = t[1] + t[2] + t[3] + waiting + call('ZCARD', dead)
  for priority = 1, 3 do
    setAside(readyKey(name, priority), 'ready', priority)
    t[priority] = 0
  end
  setAside(scheduled, 'scheduled', '')
  setAside(dead, 'dead', '')
  call('ZREM', due, name)
  tally('scheduled', -waiting)
  spend(20)
  spendOnLine(t)
  return {total, t.running > 0 and call('ZRANGE', prefix .. 'workers', '0', '-1') or {}}
end)
