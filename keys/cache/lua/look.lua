-- Reads an entry, and on a miss gives the caller the turn to load it. A load
-- that is overdue keeps its token, so that the first to finish is stored.
--
-- Call   key, a new token, whether to discard a stored value
-- Reply  the whole entry; or 't', a space and the token for the turn
local batch = import 'batch'
local patience, readEntry, tokenOf, writeToken = import 'entry'

return batch(function(key, token, discard)
  local entry, kind, live = readEntry(key)
  if live and (kind == 'l' or discard == '') then
    return entry
  end
  if kind == 'l' then
    token = tokenOf(entry)
  end
  writeToken(key, token, patience)
  return 't ' .. token
end)
