-- What the scripts of ratings share. A rating is a whole number of steps above
-- the minimum, and an item's sums are exact: "<count> <steps> <high> <low>",
-- where high * 10^12 + low is the sum of the squares.
--
-- Settings  the scale, its number of steps

local sums = prefix .. 'sums'
local scale = prefix .. 'scale'
local means = prefix .. 'means'
local adjusted = prefix .. 'adjusted'
local checked

-- checkRules refuses to read steps on another scale than they were stored on.
local function checkRules()
  local stored = not checked and call('GET', scale)
  if stored and stored ~= setting(1) then
    fail('CONFLICT', 'the stored ratings have the Min, Max and Step ' .. stored .. ', not ' .. setting(1))
  end
  checked = true
end

local function sumsOf(item)
  local n, steps, high, low = string.match(call('HGET', sums, item) or '0 0 0 0', '^(%d+) (%d+) (%d+) (%d+)$')
  if not n then
    error('corrupt record', 0)
  end
  return n + 0, steps + 0, high + 0, low + 0
end

-- wilson is the lower end of the 95% Wilson interval around the share p, in a
-- form that subtracts nothing, so it is exactly 0 for the lowest ratings.
local function wilson(p, n)
  local z = 1.96
  return 2 * n * p * p / (2 * n * p + z * z + z * math.sqrt(z * z + 4 * n * p * (1 - p)))
end

-- forget takes an item off the sums and lists. The scale goes with the last one.
local function forget(item)
  call('HDEL', sums, item)
  call('ZREM', means, item)
  call('ZREM', adjusted, item)
  if call('EXISTS', sums) == 0 then
    call('DEL', scale)
  end
end

-- change replaces a voter's rating, and keeps the item's sums and places in
-- step. Either of previous and rating may be false, for none.
local function change(item, ratings, voter, previous, rating)
  local n, steps, high, low = sumsOf(item)
  local old, new = (previous or 0) + 0, (rating or 0) + 0
  spend(15)
  if rating then
    call('HSET', ratings, voter, rating)
  else
    call('HDEL', ratings, voter)
  end
  n = n + (rating and 1 or 0) - (previous and 1 or 0)
  if n == 0 then
    return forget(item)
  end
  steps = steps + new - old
  low = low + new * new - old * old
  local carry = math.floor(low / 10 ^ 12)
  call('HSET', sums, item, string.format('%d %d %d %d', n, steps, high + carry, low - carry * 10 ^ 12))
  call('ZADD', means, string.format('%.17g', steps / n), item)
  call('ZADD', adjusted, string.format('%.17g', wilson(steps / (n * setting(2)), n)), item)
  if n == 1 then
    call('SET', scale, setting(1))
  end
end

-- sumsOfAll returns the sums of items as they are stored, or false for none.
local function sumsOfAll(items)
  local bytes = 0
  for i = 1, #items do
    bytes = bytes + #items[i]
  end
  spend(2 * #items, bytes)
  return variadic('HMGET', sums, items)
end
