-- Cancels the jobs of a tenant that one worker is running.
--
-- Call   worker, tenant
-- Reply  how many were cancelled, and whether it stopped short
local read, shrinkFirst = import 'redis'
local batch, spend = import 'batch'
local workerKey = import 'keys'
local isJobField, parseHeld = import 'encodings'
local cancelRunning = import 'held'

return batch(function(worker, name)
  local key, cancelled = workerKey(worker), 0
  local fields = read('HGETALL', key)
  for i = 1, #fields, 2 do
    local held = isJobField(fields[i]) and parseHeld(fields[i + 1])
    if held and held.name == name and not held.cancelled then
      cancelRunning(key, fields[i], held)
      cancelled = cancelled + 1
      if not spend(0) then
        return {cancelled, 1}
      end
    end
  end
  spend(#fields / 2)
  return {cancelled, 0}
end, shrinkFirst)
