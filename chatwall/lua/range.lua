-- Reads the posts of a wall that come just after or just before an id.
--
-- Keys   wall:<wall>, posts, large
-- Call   wall, id, the number of posts, whether to read before the id
-- Reply  their records joined, oldest first, then the ids that are left to fetch

local function before(key, id, n)
  local older = call('ZCOUNT', key, '-inf', '(' .. id)
  return older > 0 and call('ZRANGE', key, int(math.max(0, older - n)), int(older - 1)) or {}
end

return each(function(wall, id, n, backwards)
  local key = wallPrefix .. wall
  local ids = backwards ~= '' and before(key, id, n) or call('ZRANGEBYSCORE', key, '(' .. id, '+inf', 'LIMIT', '0', n)
  return withPosts({}, ids)
end)
