-- Deletes all that is stored for a key, even if it is damaged.
--
-- Keys   use:<key>, use:<key>:<counter>, ever:<key>
-- Call   the key of the record
-- Reply  nothing
local read, write = import 'redis'
local batch = import 'batch'
local timedKeys, totalsKey = import 'record'

return batch(function(key)
  write('UNLINK', totalsKey(key), unpack(timedKeys(key, read('MGET', key)[1] or '')))
end)
