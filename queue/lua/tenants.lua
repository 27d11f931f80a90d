-- Reads a page of the tenants that have ready or scheduled jobs.
--
-- Call   'backlogs' or 'due', cursor
-- Reply  the next cursor, then a list of tenant, score, ...

return each(function(index, cursor)
  spend(500)
  return call('ZSCAN', prefix .. index, cursor, 'COUNT', '500')
end)
