-- Adds a post under its own id, unless that is taken.
--
-- Keys   ids, posts, large, wall:<wall>, author:<author>, log:<wall>, walls,
--        trimmed, changes
-- Call   id, wall, author, record, random value
-- Reply  'added', 'same', or the reason for a conflict

return eachChange(function(id, wall, author, record, random)
  local ids = wallPrefix .. wall
  local stored = find(id)
  spend(10, #record + #(stored or ''))
  if stored and stored ~= record then
    return 'id ' .. id .. ' holds a different post'
  elseif stored then
    return call('ZSCORE', ids, id) and 'same' or 'post ' .. id .. ' is on a wall that is being deleted'
  elseif maxPosts > 0 and call('ZCOUNT', ids, id, '+inf') >= maxPosts then
    return 'post ' .. id .. ' is older than those that MaxPosts keeps'
  end
  checkLog(wall)
  call('SCARD', authorPrefix .. author)
  -- Recent takes a 'p' to mean the end of the wall.
  local kind = call('ZCOUNT', ids, id, '+inf') == 0 and 'p' or 'i'

  raiseIDs(prefix .. 'ids', id)
  makeRoom(wall, random)
  keep(id, record)
  call('ZADD', ids, id, id)
  call('SADD', authorPrefix .. author, id)
  logEvent(wall, kind, id, random)
  return 'added'
end)
