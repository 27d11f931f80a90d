-- Takes one step in deleting the jobs that were set aside.
--
-- Call   nothing
-- Reply  whether some are left
local shrinkFirst = import 'redis'
local batch = import 'batch'
local sweepJobs = import 'cleared'

return batch(sweepJobs, shrinkFirst)
