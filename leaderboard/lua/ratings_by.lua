-- Reads one voter's ratings.
--
-- Keys   ratings:<item>
-- Call and Reply are those of castBy.
local batch = import 'batch'
local checkScale = import 'ratings'
local castBy = import 'ballots'

return batch(castBy, checkScale)
