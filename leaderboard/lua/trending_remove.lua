-- Removes a member. The half-life goes with the last one.
--
-- Call   member
-- Reply  nothing

return each(function(member)
  present()
  call('ZREM', scores, member)
  if older then
    call('ZREM', older, member)
  end
  sweep()
  if call('EXISTS', scores, older or scores) == 0 then
    call('DEL', state)
  end
end)
