-- Reads a page of the ratings of some items.
--
-- Keys   ratings:<item>
-- Call and Reply are those of scanBallots.
local batch = import 'batch'
local checkScale = import 'ratings'
local scanBallots = import 'ballots'

return batch(scanBallots, checkScale)
