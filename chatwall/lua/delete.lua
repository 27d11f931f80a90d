-- Deletes a post, if it is on the wall named.
--
-- Keys   posts, large, wall:<wall>, log:<wall>, author:<author>, walls, trimmed, changes
-- Call   wall, id, random value
-- Reply  nothing

return eachChange(function(wall, id, random)
  mustBeOn(wall, id)
  delete(wall, id, random)
end)
