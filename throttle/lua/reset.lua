-- Deletes all that is stored for a key, even if it is damaged.
--
-- Keys   use:<key>, use:<key>:<counter>, ever:<key>
-- Call   the name of the record
-- Reply  nothing

return each(function(name)
  call('UNLINK', totalsOf(name), unpack(timedKeys(name, call('MGET', name)[1] or '')))
end)
