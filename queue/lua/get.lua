-- Reads one job.
--
-- Call   id
-- Reply  state, id, tenant, time or 0, record

return each(function(id)
  local where, lane, time = locate(id)
  return {where, id, string.sub(lane, 2), time, call('HGET', jobs, id)}
end)
