-- Reads one job.
--
-- Call   id
-- Reply  state, id, tenant, time or 0, record

return each(function(id)
  checkPlace()
  local head, record = load(id)
  local where, lane, time = locate(id, head)
  return {where, id, string.sub(lane, 2), time, record or call('HGET', jobs, id)}
end)
