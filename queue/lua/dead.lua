-- What can be done with a dead job. Each returns the reason if it cannot.
local withDead = {delete = deleteDead}

-- A retried job has all its attempts again, and no expiry.
function withDead.retry(id, name)
  local head, record = load(id)
  if not head or not match(head[LANE], '^[123]%S+$') then
    return 'the record is corrupt'
  elseif call('ZSCORE', prefix .. 'dead:' .. name, id) == false then
    return 'the job is being deleted'
  end
  local key = match(head[HOLDS], '^([^,]+),')
  local holder, mark
  if key then
    holder, mark = holderOf(head[LANE], key)
  end
  if holder then
    return 'job ' .. holder .. ' has its unique key now'
  end
  makeReady('RPUSH', head[LANE], {id})
  head[LOST], head[USED], head[EXPIRY] = '0', '0', '0'
  store(id, head, record)
  exhume(id, name)
  if key then
    call('HSET', unique, key, id .. mark)
  end
  spend(25, #record)
end

