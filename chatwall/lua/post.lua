-- Adds posts, each with its event. postfull.lua adds those that have an idempotency
-- key, or whose store has a cap.
--
-- Keys   ids, posts, large, wall:<wall>, author:<author>, log:<wall>, walls, trimmed, changes
-- Call   wall, author, random value, the record from its version on
-- Reply  the id
local batch = import 'batch'
local addPost, saveGathered = import 'posting'
local announce = import 'log'

return batch(addPost, nil, function()
  saveGathered()
  announce()
end)
