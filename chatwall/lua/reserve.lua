-- Keeps new posts above an id.
--
-- Keys   ids
-- Call   id
-- Reply  nothing
local batch = import 'batch'
local raiseIDs = import 'ids'
local idsKey = import 'keys'

return batch(function(id)
  raiseIDs(idsKey, id)
end)
