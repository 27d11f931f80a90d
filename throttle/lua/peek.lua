-- Reports how a key stands, and charges nothing. It only settles the record,
-- which is safe to repeat.
--
-- Keys   use:<key>, use:<key>:<counter>, ever:<key>
-- Call   the name of the record, plan
-- Reply  a list such as decide returns

return each(function(name, text)
  local plan = plans[text] or parse(text)
  local record = settle(plan, name, call('GET', name) or '')
  return {(decide(plan, name, record, false))}
end)
