-- Denies a key everything for a time. It never shortens a block.
--
-- Keys   use:<key>
-- Call   the name of the record, microseconds
-- Reply  nothing

return each(function(name, micros)
  local record = call('GET', name) or ''
  local ends = math.max(counterOf(record, 'x (%d+);') or 0, now + micros)
  local rewritten, lasts = rewrite(record, {x = format('x %d;', ends)})
  call('SET', name, rewritten, 'PX', ttl(lasts))
end)
