-- Reads the last posts of a wall, and its position at the same instant. A caller
-- that has them as of an earlier position gets only the newer ones, if the log
-- proves that nothing else has happened since.
--
-- Keys   wall:<wall>, log:<wall>, trimmed, posts, large
-- Call   wall, the number of posts, the position of the caller's copy or ''
-- Reply  the position, whether the posts follow the copy's, their records
--        joined, then the ids that are left to fetch
local read = import 'redis'
local int = import 'clock'
local batch = import 'batch'
local wallPrefix, logPrefix = import 'keys'
local parseEvent, head, locate = import 'log'
local excerpt = import 'load'

-- postedSince returns the ids in the events after a position, or nil unless
-- they are fewer than n and all new posts.
local function postedSince(wall, from, n)
  local start, events = locate(wall, from)
  if not start or events >= n then
    return nil
  end
  local ids = {}
  for i, entry in ipairs(read('LRANGE', logPrefix .. wall, int(start), '-1')) do
    local kind, id = parseEvent(entry)
    if kind ~= 'p' then
      return nil
    end
    ids[i] = id
  end
  return ids
end

return batch(function(wall, n, held)
  local present = head(wall)
  if present == held then
    return {present, 1, ''}
  end
  local newer = postedSince(wall, held, n + 0)
  if newer then
    return {present, 1, excerpt(newer)}
  end
  return {present, 0, excerpt(read('ZRANGE', wallPrefix .. wall, '-' .. n, '-1'))}
end)
