-- Counts running jobs, after taking back those of dead workers, so that a wait
-- for them ends even if no worker is left.
--
-- Call   tenant, or '' for all
-- Reply  the number

return each(function(name)
  shrinkFirst()
  takePlace()
  reap()
  local running = name ~= '' and tenant(name).running
  flush()
  return running or call('HGET', state, 'running') or 0
end)
