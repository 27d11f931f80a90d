-- Stores jobs, in the order of the calls.
--
-- Call   id, lane, terms, body
-- Reply  the id of the job that this one duplicates, or nil

return together(function()
  takePlace()
  for i = 1, count do
    local at = base + 4 * i
    reply[2 + i] = admit(i, ARGV[at - 3], ARGV[at - 2], ARGV[at - 1], ARGV[at])
  end
  commit()
  flush()
  if setting(3) == '1' then
    -- WAIT covers only its connection's writes, so a duplicate makes one too.
    call('HINCRBY', state, 'waits', '1')
  end
  return count
end)
