-- Deletes some of an author's posts, with an event for each that is on a wall.
--
-- Keys   posts, large, wall:<wall>, log:<wall>, author:<author>, walls, trimmed, changes
-- Call   author, random value
-- Reply  how many it took off walls, whether any are left

return eachChange(function(author, random)
  local deleted = 0
  for _, id in ipairs(call('SRANDMEMBER', authorPrefix .. author, step)) do
    local wall, _, home = describe(id)
    if wall then
      checkLog(wall)
      deleted = deleted + (takeOff(wall, id, random) and 1 or 0)
    end
    erase(id, author, home or posts)
    if not spend(0) then
      break
    end
  end
  return {deleted, call('EXISTS', authorPrefix .. author)}
end)
