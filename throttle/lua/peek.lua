-- Reports how a key stands, and changes nothing.
--
-- Keys   use:<key>, log:<key>:<counter>
-- Call   key, plan
-- Reply  the time, and a list of what remains, the wait and the reset of each rule

return each(function(key, text)
  return {now, (decide(plans[text] or parse(text), key, call('GET', records .. key) or '', false))}
end)
