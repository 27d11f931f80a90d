-- Moves a post, with an event on each wall, if it is on the wall named.
--
-- Keys   posts, large, wall:<wall>, log:<wall>, author:<author>, walls, trimmed, changes
-- Call   wall, id, the other wall, random value
-- Reply  nothing

return eachChange(function(from, id, to, random)
  local record, home = open(from, id)
  local fields = split(record, wallField)
  if from == to then
    return
  end
  checkLog(from)
  checkLog(to)

  makeRoom(to, random)
  call('ZADD', wallPrefix .. to, id, id)
  call('ZREM', wallPrefix .. from, id)
  fields[wallField] = to
  keep(id, amend(record, fields), home)
  logEvent(from, 'o', id, random)
  logEvent(to, 'i', id, random)
end)
