-- Reads the posts of a wall that come just after or just before an id.
--
-- Keys   wall:<wall>, posts, large
-- Call   the wall's key, "(<id>", the number of posts, whether to read before the id
-- Reply  their records joined, oldest first, then the ids that are left to fetch
local read = import 'redis'
local int = import 'clock'
local batch = import 'batch'
local excerpt = import 'load'

return batch(function(key, bound, n, backwards)
  if backwards == '' then
    return {excerpt(read('ZRANGEBYSCORE', key, bound, '+inf', 'LIMIT', '0', n))}
  end
  local older = read('ZCOUNT', key, '-inf', bound)
  return {excerpt(older > 0 and read('ZRANGE', key, int(math.max(0, older - n)), int(older - 1)) or {})}
end)
