-- Takes one step in deleting the jobs that were set aside.
--
-- Call   nothing
-- Reply  whether some are left

return each(function()
  shrinkFirst()
  return sweep() == 'more'
end)
