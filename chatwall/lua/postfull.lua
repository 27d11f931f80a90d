-- Adds posts as post.lua does, but once for each idempotency key, and within the cap.
--
-- Keys   those of post.lua, once:<key>
-- Call   that of post.lua; then the idempotency key's hashed and readable keys, or '' for
--        either, and how long it lasts
-- Reply  the id; or for a repeat, the id of the first post and when that was created
local read, fail = import 'redis'
local clock, int = import 'clock'
local batch, callCount, spend = import 'batch'
local recall, remember = import 'idempotency'
local postsKey, largeKey = import 'keys'
local addPost, saveGathered = import 'posting'
local maxPosts, makeRoom = import 'wall'
local announce = import 'log'

-- firstPost reads a receipt, which is "<id> <created>".
local function firstPost(receipt)
  local id, created = string.match(receipt, '^(%d+) (.+)')
  -- The post may be of this batch.
  saveGathered()
  if read('HEXISTS', postsKey, id) + read('HEXISTS', largeKey, id) == 0 then
    fail('NOTFOUND', 'the post of this IdempotencyKey is deleted')
  end
  return {id, created}
end

local function post(wall, author, random, rest, hashedKey, readableKey, window)
  local receipt = hashedKey ~= '' and recall(hashedKey) or readableKey ~= '' and recall(readableKey)
  if receipt then
    return firstPost(receipt)
  end
  if maxPosts > 0 and maxPosts <= callCount then
    -- A wall this small can lose a post of this batch, whose record must then be there to erase.
    saveGathered()
  end
  local id = addPost(wall, author, random, rest, makeRoom)
  if hashedKey ~= '' then
    remember(hashedKey, id .. ' ' .. int(clock()), window + 0)
  end
  spend(5)
  return id
end

return batch(post, nil, function()
  saveGathered()
  announce()
end)
