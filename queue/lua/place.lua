-- Checks the shard's place, and stores it if there is none and the caller asks.
--
-- Call   whether to store it
-- Reply  whether it is stored

return each(function(store)
  if store == '' and call('HEXISTS', state, 'shard') == 0 then
    return 0
  end
  takePlace()
  return 1
end)
