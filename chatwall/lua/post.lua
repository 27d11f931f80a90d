-- Adds posts, each with its event, under ids from the store's counter. A post
-- whose idempotency key is remembered is not added again.
--
-- Keys   ids, posts, large, wall:<wall>, author:<author>, log:<wall>, walls,
--        trimmed, changes, once:<key>
-- Call   wall, author, the names of the idempotency key or '', random value, the
--        record from its version on
-- Reply  the id, negated if the post is an earlier one, and when it was created

local ARGV = ARGV
local oncePrefix = prefix .. 'once:'
-- Under a cap each post may delete one, which takes much longer than adding it.
local most = maxPosts > 0 and math.min(count, 32) or count

-- earlier returns the id and time of the post that an idempotency key made, if any.
local function earlier(names)
  for name in string.gmatch(names, '%S+') do
    local receipt = recall(oncePrefix .. name)
    if receipt then
      local id = string.match(receipt, '^%d+')
      if call('HEXISTS', posts, id) + call('HEXISTS', large, id) == 0 then
        fail('NOTFOUND', 'the post of this IdempotencyKey is deleted')
      end
      return receipt
    end
  end
end

-- sift answers the repeated calls. It returns the others, and how many calls
-- the script serves: it stops at a key that is twice in the batch.
local function sift()
  local fresh, seen = {}, {}
  for i = 1, most do
    local key = ARGV[base + 5 * i - 2]
    local ok, first = true, nil
    if seen[key] then
      return fresh, i - 1
    elseif key ~= '' then
      seen[key] = true
      ok, first = pcall(earlier, key)
    end
    reply[1 + 2 * i] = 0
    reply[2 + 2 * i] = 0
    if not ok then
      reject(i, first)
    elseif first then
      local id, created = string.match(first, '(%d+) (.+)')
      reply[1 + 2 * i] = '-' .. id
      reply[2 + 2 * i] = created
    else
      fresh[#fresh + 1] = i
    end
  end
  return fresh, most
end

-- save stores the records of the fresh calls, and returns their ids.
local function save(fresh, before)
  local ids, fields, n = {}, {}, 0
  local created = pack({int(clock())})
  local digits, size
  for j = 1, #fresh do
    local id = int(before + j)
    if #id ~= digits then
      digits = #id
      size = digits .. ':'
    end
    local record = size .. id .. created .. ARGV[base + 5 * fresh[j]]
    ids[j] = id
    if #record > largestSmall then
      call('HSET', large, id, record)
    else
      fields[n + 1] = id
      fields[n + 2] = record
      n = n + 2
    end
  end
  variadic('HSET', posts, fields)
  return ids
end

local function place(id, wall, author, random)
  makeRoom(wall, random)
  call('ZADD', wallPrefix .. wall, id, id)
  call('SADD', authorPrefix .. author, id)
  logEvent(wall, 'p', id, random)
end

-- undo removes a post that met a key of the wrong type. Checking the types
-- first would double the cost of every post.
local function undo(id, wall, author)
  redis.pcall('ZREM', wallPrefix .. wall, id)
  redis.pcall('SREM', authorPrefix .. author, id)
  redis.pcall('HDEL', posts, id)
  redis.pcall('HDEL', large, id)
end

return together(function()
  local fresh, served = sift()
  if #fresh == 0 then
    return served
  end
  local now = clock()
  local before = call('INCRBY', prefix .. 'ids', int(#fresh)) - #fresh
  local ids = save(fresh, before)
  for j = 1, #fresh do
    local i = fresh[j]
    local at = base + 5 * i
    local wall, author, key = ARGV[at - 4], ARGV[at - 3], ARGV[at - 2]
    local ok, failure = pcall(place, ids[j], wall, author, ARGV[at - 1])
    if not ok then
      undo(ids[j], wall, author)
      reject(i, failure)
    elseif key ~= '' then
      remember(oncePrefix .. string.match(key, '^%S+'), ids[j] .. ' ' .. int(now), setting(2) + 0)
    end
    reply[1 + 2 * i] = before + j
    reply[2 + 2 * i] = now
  end
  announce(ARGV[base + 4])
  return served
end)
