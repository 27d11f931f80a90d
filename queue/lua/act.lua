-- Cancels one job, runs it now, or retries or deletes it if it is dead.
--
-- Call   'cancel', 'run', 'retry' or 'delete'; id
-- Reply  nothing

local function unschedule(id, lane)
  call('ZREM', prefix .. 'scheduled:' .. string.sub(lane, 2), id .. string.sub(lane, 1, 1))
  tally('scheduled', -1)
  findDue(string.sub(lane, 2))
end

local function cancel(id, where, lane, head, hands)
  if where == 'running' then
    cancelRunning(hands, id, call('HGET', hands, id))
    return
  elseif where == 'scheduled' then
    unschedule(id, lane)
  else
    -- The id stays in its list, as a hole, since finding it there takes O(n).
    local t, priority = tenant(string.sub(lane, 2)), string.sub(lane, 1, 1) + 0
    t[priority], t.holes = math.max(t[priority] - 1, 0), (t.holes or 0) + 1
    spendOnLine(t)
  end
  discard(id, head)
end

return eachEdit(function(action, id)
  checkPlace()
  local head = load(id)
  local where, lane, _, hands = locate(id, head)
  if (where == 'dead') ~= (withDead[action] ~= nil) then
    fail('CONFLICT', 'the job is ' .. where)
  elseif where == 'dead' then
    local refusal = withDead[action](id, string.sub(lane, 2))
    return refusal and fail('CONFLICT', refusal)
  elseif action == 'cancel' then
    cancel(id, where, lane, head, hands)
  elseif where == 'scheduled' then
    makeReady('RPUSH', lane, {id})
    unschedule(id, lane)
  end
  spend(10)
end)
