-- Deletes some of an author's posts, with an event for each that is on a wall.
--
-- Keys   posts, large, wall:<wall>, log:<wall>, author:<author>, walls, trimmed, changes
-- Call   author, random value
-- Reply  how many it took off walls, whether any are left

local function deleteSome(author, random)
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
  return deleted
end

return each(function(author, random)
  -- Watchers hear of what was deleted before a failure, too.
  local ok, result = pcall(deleteSome, author, random)
  announce(random)
  if not ok then
    error(type(result) == 'table' and result.err or result, 0)
  end
  return {result, call('EXISTS', authorPrefix .. author)}
end)
