-- Keeps new stories above an id.
--
-- Keys   last-id
-- Call   id
-- Reply  nothing
local batch = import 'batch'
local raiseIDs = import 'ids'
local lastIDKey = import 'story'

return batch(function(id)
  raiseIDs(lastIDKey, id)
end)
