-- Reports how a key stands, and changes nothing.
--
-- Keys   use:<key>, use:<key>:<counter>
-- Call   the name of the record, plan
-- Reply  a list of what remains, the wait and the reset of each rule

return each(function(name, text)
  return {(decide(plans[text] or parse(text), name, call('GET', name) or '', false))}
end)
