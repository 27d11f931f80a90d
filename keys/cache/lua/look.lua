-- Reads an entry, and on a miss gives the caller the turn to load it. A load
-- that is overdue keeps its token, so that the first to finish is stored.
--
-- Call   key, a new token, whether to discard a stored value
-- Reply  v, n or l and the entry's body; or t and the token for the turn

return each(function(key, token, discard)
  local kind, live, body = read(key)
  if live and (kind == 'l' or discard == '') then
    return {kind, body}
  end
  if kind == 'l' then
    token = body
  end
  write(key, 'l', setting(1), token)
  return {'t', token}
end)
