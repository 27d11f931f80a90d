-- Sets or clears a setting of a tenant, or the pause of the whole shard. A paused
-- tenant stays in line until its turn comes, so this takes constant time.
--
-- Call   tenant or '', the setting's name, its value or 0
-- Reply  nothing

return eachEdit(function(name, word, value)
  takePlace()
  if name ~= '' then
    local t = tenant(name)
    t[word], t.credit = value ~= '0' and value + 0 or nil, nil
  elseif value ~= '0' then
    call('HSET', state, word, value)
  else
    call('HDEL', state, word)
    wake('work')
  end
end)
