-- A rating is a whole number of steps above the minimum, and an item's sums are exact:
-- "<count> <steps> <high> <low>", where high * 10^12 + low is the sum of the squares.
local prefix, read, write, variadic, fail, corrupt = import 'redis'
local options, spend = import 'batch'

-- The scale as it is stored, and its number of steps.
local scale, mostSteps = options()

local scaleKey, sumsKey = prefix .. 'scale', prefix .. 'sums'
local meansKey, adjustedKey = prefix .. 'means', prefix .. 'adjusted'

-- checkScale refuses to read steps on another scale than they were stored on.
local function checkScale()
  local stored = read('GET', scaleKey)
  if stored and stored ~= scale then
    fail('CONFLICT', 'the stored ratings have the Min, Max and Step ' .. stored .. ', not ' .. scale)
  end
end

local function readSums(item)
  local n, steps, high, low = string.match(read('HGET', sumsKey, item) or '0 0 0 0', '^(%d+) (%d+) (%d+) (%d+)$')
  return (n or corrupt()) + 0, steps + 0, high + 0, low + 0
end

local function writeSums(item, n, steps, high, low)
  local carry = math.floor(low / 10 ^ 12)
  write('HSET', sumsKey, item, string.format('%d %d %d %d', n, steps, high + carry, low - carry * 10 ^ 12))
end

-- storedSums returns the sums of items as they are stored, or false for none.
local function storedSums(items)
  local bytes = 0
  for i = 1, #items do
    bytes = bytes + #items[i]
  end
  spend(2 * #items, bytes)
  return variadic(read, 'HMGET', sumsKey, items)
end

-- wilson is the lower end of the 95% Wilson interval around the share p, in a
-- form that subtracts nothing, so it is exactly 0 for the lowest ratings.
local function wilson(p, n)
  local z = 1.96
  return 2 * n * p * p / (2 * n * p + z * z + z * math.sqrt(z * z + 4 * n * p * (1 - p)))
end

-- forget takes an item off the sums and lists. The scale goes with the last one.
local function forget(item)
  write('HDEL', sumsKey, item)
  write('ZREM', meansKey, item)
  write('ZREM', adjustedKey, item)
  if read('EXISTS', sumsKey) == 0 then
    write('DEL', scaleKey)
  end
end

-- change replaces a voter's rating, and keeps the item's sums and places in
-- step. Either of previous and rating may be false, for none.
local function change(item, ratingsKey, voter, previous, rating)
  local n, steps, high, low = readSums(item)
  local old, new = (previous or 0) + 0, (rating or 0) + 0
  spend(15)
  if rating then
    write('HSET', ratingsKey, voter, rating)
  else
    write('HDEL', ratingsKey, voter)
  end
  n = n + (rating and 1 or 0) - (previous and 1 or 0)
  if n == 0 then
    return forget(item)
  end
  steps = steps + new - old
  writeSums(item, n, steps, high, low + new * new - old * old)
  write('ZADD', meansKey, string.format('%.17g', steps / n), item)
  write('ZADD', adjustedKey, string.format('%.17g', wilson(steps / (n * mostSteps), n)), item)
  if n == 1 then
    write('SET', scaleKey, scale)
  end
end

return {checkScale, storedSums, forget, change}
