-- Removes some of the stories that retention hides.
--
-- Keys   dates, the hashes
-- Call   nothing
-- Reply  how many
local batch = import 'batch'
local trim = import 'feed'

return batch(trim)
