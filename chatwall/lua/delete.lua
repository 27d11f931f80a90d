-- Deletes a post, if it is on the wall named.
--
-- Keys   posts, large, wall:<wall>, log:<wall>, author:<author>, walls, trimmed, changes
-- Call   wall, id, random value
-- Reply  nothing
local batch = import 'batch'
local announce = import 'log'
local mustBeOn, deletePost = import 'wall'

local function delete(wall, id, random)
  mustBeOn(wall, id)
  deletePost(wall, id, random)
end

return batch(delete, nil, announce)
