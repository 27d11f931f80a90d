-- Cancels one job, runs it now, or retries or deletes it if it is dead.
--
-- Call   'cancel', 'run', 'retry' or 'delete'; id
-- Reply  nothing
local read, shrinkFirst, fail = import 'redis'
local batch, spend = import 'batch'
local parseLane, parseHeld = import 'encodings'
local checkPlace = import 'place'
local tenant, save = import 'tenants'
local makeReady, unschedule, spendOnLine = import 'waiting'
local loadJob, discard = import 'job'
local actOnDead = import 'dead'
local locate = import 'locate'
local cancelRunning = import 'held'

-- The id stays in its list, as a hole, since finding it there takes O(n).
local function leaveHole(lane)
  local name, priority = parseLane(lane)
  local t = tenant(name)
  t[priority + 0], t.holes = math.max(t[priority + 0] - 1, 0), (t.holes or 0) + 1
  spendOnLine(t)
end

local function act(action, id)
  local head = loadJob(id)
  local state, lane, _, holder = locate(id, head)
  spend(10)
  if (state == 'dead') ~= (action == 'retry' or action == 'delete') then
    fail('CONFLICT', 'the job is ' .. state)
  elseif state == 'dead' then
    local refusal = actOnDead(action, id, (parseLane(lane)))
    if refusal then
      fail('CONFLICT', refusal)
    end
  elseif action == 'run' then
    if state == 'scheduled' then
      makeReady('RPUSH', lane, {id})
      unschedule(lane, id)
    end
  elseif state == 'running' then
    cancelRunning(holder, id, parseHeld(read('HGET', holder, id)))
  elseif state == 'scheduled' then
    unschedule(lane, id)
    discard(id, head)
  else
    discard(id, head)
    leaveHole(lane)
  end
end

return batch(act, function()
  checkPlace()
  shrinkFirst()
end, save)
