-- Reads a page of the votes on some members.
--
-- Keys   votes:<member>
-- Call and Reply are those of scanBallots.
local batch = import 'batch'
local checkRules = import 'rules'
local scanBallots = import 'ballots'

return batch(scanBallots, checkRules)
