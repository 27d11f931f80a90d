-- Counts running jobs, after taking back those of dead workers, so that a wait
-- for them ends even if no worker is left.
--
-- Call   tenant, or '' for all
-- Reply  the number
local read, shrinkFirst = import 'redis'
local batch = import 'batch'
local stateKey = import 'keys'
local takePlace = import 'place'
local tenant, save = import 'tenants'
local reap = import 'held'

return batch(function(name)
  return name ~= '' and tenant(name).running or read('HGET', stateKey, 'running') or 0
end, function()
  shrinkFirst()
  takePlace()
  reap()
  save()
end)
