-- Ends a load, unless the entry has changed since it began. A load with nothing
-- to store writes its token back as overdue, which passes the turn on.
--
-- Call  key, token, kind, life, body

return each(function(key, token, kind, life, body)
  local stored, _, entry = read(key)
  if stored == 'l' and tokenOf(entry) == token then
    write(key, kind, life, body)
  end
end)
