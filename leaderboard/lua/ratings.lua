-- What the scripts of ratings share. A rating is a whole number of steps above
-- the minimum, and an item's sums are exact: "<count> <steps> <high> <low>",
-- where high * 10^12 + low is the sum of the squares.
--
-- Settings  the scale

local sums = prefix .. 'sums'
local scale = prefix .. 'scale'

-- checkScale refuses to read steps on another scale than they were stored on.
-- It returns whether a scale is stored.
local function checkScale()
  local stored = call('GET', scale)
  if stored and stored ~= setting(1) then
    fail('CONFLICT', 'the stored ratings have the Min, Max and Step ' .. stored .. ', not ' .. setting(1))
  end
  return stored
end

local function sumsOf(item)
  local n, steps, high, low = string.match(call('HGET', sums, item) or '0 0 0 0', '^(%d+) (%d+) (%d+) (%d+)$')
  if not n then
    error('corrupt record', 0)
  end
  return n + 0, steps + 0, high + 0, low + 0
end
