-- A board's scores, as numbers and as text.
local fail = import 'redis'

-- exact prints a score so that it reads back unchanged.
local function exact(score)
  return string.format(score % 1 == 0 and '%d' or '%.17g', score)
end

-- add returns score + by, unless that is beyond 2^53, where a sorted set no
-- longer holds every integer. 2^53 + 1 rounds to 2^53, so that sum is checked.
local function add(score, by)
  score = score or 0
  local sum = score + by
  if sum < 2 ^ 53 and sum > -2 ^ 53 or math.abs(sum) == 2 ^ 53 and sum - by == score and sum - score == by then
    return sum
  end
  fail('INVALID', 'the score would be beyond 2^53')
end

return {exact, add}
