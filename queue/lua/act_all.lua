-- Retries or deletes dead jobs, oldest first, as far as the budget goes.
--
-- Call   'retry' or 'delete', tenant or '', how many to pass over, the most to take
-- Reply  how many it changed, how many it had to leave, how many were dead before
local read, shrinkFirst, attempt = import 'redis'
local int = import 'clock'
local batch, spend = import 'batch'
local allDeadKey, deadKey = import 'keys'
local parseDead = import 'encodings'
local checkPlace = import 'place'
local save = import 'tenants'
local actOnDead = import 'dead'

return batch(function(action, only, skip, most)
  shrinkFirst()
  local key = only == '' and allDeadKey or deadKey(only)
  local total, changed, left = read('ZCARD', key), 0, 0
  for _, member in ipairs(read('ZRANGE', key, skip, int(skip + math.min(most + 0, 400) - 1))) do
    local id, name = parseDead(member)
    local ok, refusal = attempt(actOnDead, action, id, only == '' and name or only)
    if ok and not refusal then
      changed = changed + 1
    else
      left = left + 1
    end
    if not spend(1) then
      break
    end
  end
  return {changed, left, total}
end, checkPlace, save)
