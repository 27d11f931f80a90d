-- Moves a post, with an event on each wall, if it is on the wall named.
--
-- Keys   posts, large, wall:<wall>, log:<wall>, walls, trimmed, changes
-- Call   wall, id, the other wall, random value
-- Reply  nothing

local wallField = 5

return each(function(from, id, to, random)
  local home = posts
  local record = call('HGET', posts, id)
  if not call('ZSCORE', wallPrefix .. from, id) then
    fail('NOTFOUND', 'post ' .. id .. ' is not on the wall')
  end
  if from == to then
    return
  end
  if not record then
    home = large
    record = call('HGET', large, id) or fail('NOTFOUND', 'post ' .. id .. ' has no record')
  end
  local fields = split(record)
  fields[wallField] = to
  record = pack(fields)
  spend(20, 2 * #record)
  -- A key of the wrong type fails here, before any write.
  call('LLEN', logPrefix .. from)
  call('LLEN', logPrefix .. to)

  call('ZADD', wallPrefix .. to, id, id)
  call('ZREM', wallPrefix .. from, id)
  if home == posts and #record > largestSmall then
    home = large
    call('HDEL', posts, id)
  end
  call('HSET', home, id, record)
  logEvent(from, 'o', id, random)
  logEvent(to, 'i', id, random)
  announce(random)
end)
