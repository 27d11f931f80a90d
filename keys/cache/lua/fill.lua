-- Ends a load, unless the entry has changed since it began. A load with nothing
-- to store writes its token back as overdue, which passes the turn on.
--
-- Call   key, token, kind, life, body
-- Reply  nothing
local batch = import 'batch'
local readEntry, tokenOf, writeResult, writeToken = import 'entry'

return batch(function(key, token, kind, life, body)
  local entry, stored = readEntry(key)
  if stored ~= 'l' or tokenOf(entry) ~= token then
    return
  elseif kind == 'l' then
    writeToken(key, token, 0)
  else
    writeResult(key, kind, life, body)
  end
end)
