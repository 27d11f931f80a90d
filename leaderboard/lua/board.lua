-- What a board's scripts share.

local scores = prefix .. 'scores'

-- exact prints a score so that it reads back unchanged.
local function exact(score)
  return string.format(score % 1 == 0 and '%d' or '%.17g', score)
end

-- add returns score + by, or nil if that is beyond 2^53, where a sorted set no
-- longer holds every integer. 2^53 + 1 rounds to 2^53, so that sum is checked.
local function add(score, by)
  local sum = score + by
  if sum < 2 ^ 53 and sum > -2 ^ 53 or math.abs(sum) == 2 ^ 53 and sum - by == score and sum - score == by then
    return sum
  end
end

local tooLarge = 'the score would be beyond 2^53'

local function rankOf(score)
  return call('ZCOUNT', scores, '(' .. score, '+inf') + 1
end

local function locate(command, member)
  return call(command, scores, member) or fail('NOTFOUND', 'the member is not on the board')
end

-- window returns the first position, the rank there, and the members and scores
-- from there to the last position. Positions count from 0, best first.
local function window(first, last)
  local rows = call('ZREVRANGE', scores, first, last, 'WITHSCORES')
  local bytes = 0
  for i = 1, #rows, 2 do
    bytes = bytes + #rows[i]
  end
  spend(#rows / 2, bytes)
  return {first, first > 0 and rankOf(rows[2]) or 1, rows}
end
