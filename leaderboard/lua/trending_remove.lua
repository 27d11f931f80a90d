-- Removes a member. The half-life goes with the last one.
--
-- Call   member
-- Reply  nothing

return each(function(member)
  local era, now, written = present()
  dropEnded(era, written)
  for held = era - 1, era do
    call('ZREM', scoresOf(held), member)
    sweep(held, now)
  end
  if call('EXISTS', scoresOf(era - 1), scoresOf(era)) == 0 then
    call('DEL', state)
  end
end)
