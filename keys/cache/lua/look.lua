-- Reads an entry, and on a miss gives the caller the turn to load it. A load
-- that is overdue keeps its token, so that the first to finish is stored.
--
-- Call   key, a new token, whether to discard a stored value
-- Reply  the whole entry; or 't', a space and the token for the turn

return each(function(key, token, discard)
  local kind, live, entry = read(key)
  if live and (kind == 'l' or discard == '') then
    return entry
  end
  if kind == 'l' then
    token = tokenOf(entry)
  end
  write(key, 'l', setting(1), token)
  return 't ' .. token
end)
