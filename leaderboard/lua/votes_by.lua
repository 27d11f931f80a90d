-- Reads one voter's votes.
--
-- Keys   votes:<member>
-- Call and Reply are those of castBy.
local batch = import 'batch'
local checkRules = import 'rules'
local castBy = import 'ballots'

return batch(castBy, checkRules)
