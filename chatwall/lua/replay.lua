-- Reads a page of a wall's events, for a watcher that is behind the others.
--
-- Keys   log:<wall>, trimmed, wall:<wall>, posts, large
-- Call   wall, position
-- Reply  a page
local batch = import 'batch'
local eventsSince, pageOrFailure = import 'page'

return batch(function(wall, from)
  return pageOrFailure(eventsSince, wall, from)
end)
