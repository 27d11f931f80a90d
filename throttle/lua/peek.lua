-- Reports how a key stands, and changes nothing.
--
-- Keys   use:<key>, use:<key>:<counter>, ever:<key>
-- Call   the name of the record, plan
-- Reply  a list such as decide returns

return each(function(name, text)
  return {(decide(plans[text] or parse(text), name, call('GET', name) or '', false))}
end)
