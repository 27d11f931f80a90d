-- Reads the last posts of a wall, and its position at the same instant. A caller
-- that has them as of an earlier position gets only the newer ones, if the log
-- proves that nothing else has happened since.
--
-- Keys   wall:<wall>, log:<wall>, trimmed, posts, large
-- Call   wall, the number of posts, the position of the caller's copy or ''
-- Reply  the position, whether the posts follow the copy's, their records
--        joined, then the ids that are left to fetch

-- postedSince returns the ids in the events after a position, or nil unless
-- they are fewer than n and all new posts.
local function postedSince(wall, position, n)
  local start, events = locate(wall, position)
  if not start or events >= n then
    return nil
  end
  local ids = call('LRANGE', logPrefix .. wall, int(start), '-1')
  for i = 1, #ids do
    ids[i] = string.match(ids[i], '^p(%d+)')
    if not ids[i] then
      return nil
    end
  end
  return ids
end

return each(function(wall, n, held)
  local position = head(wall)
  if position == held then
    return {position, 1, ''}
  end
  local newer = postedSince(wall, held, n + 0)
  local ids = newer or call('ZRANGE', wallPrefix .. wall, '-' .. n, '-1')
  return withPosts({position, newer and 1 or 0}, ids)
end)
