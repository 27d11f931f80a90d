-- Rather than shrink old scores, trending inflates new weights: a stored score is the
-- true one times 2^(half-lives since its era began). An era is 128 half-lives and has
-- a sorted set of its own, so numbers stay finite and keep all their digits. A member
-- is in one set only, and moves to the present era's when it is added to. No score
-- outlasts the next era.
local prefix, read, write, fail = import 'redis'
local callCount, options, spend = import 'batch'
local clock, int, ttl = import 'clock'

-- The half-life in microseconds, and the score below which a member has faded.
local halfLifeText, fadedText = options()
local halfLife, faded = halfLifeText + 0, fadedText + 0
local eraLength = 128

local stateKey = prefix .. 'state'

-- What findEra finds: the time, its era and inflation, and the era of the last write or false.
local now, era, factor, lastWritten

-- The oldest era that has a set, the present era's set, and the one before it or false.
local firstEra, scoresKey, olderKey

local function exact(number)
  return string.format('%.17g', number)
end

local function keyOf(someEra)
  return prefix .. 'scores:' .. int(someEra)
end

-- inflation is what a true score is multiplied by in an era's set.
local function inflation(someEra)
  local elapsed = now - someEra * eraLength * halfLife
  local whole = math.floor(elapsed / halfLife)
  return 2 ^ whole * 2 ^ ((elapsed - whole * halfLife) / halfLife)
end

-- findEra looks at the clock and the state. A clock that is set back stops at the
-- start of the era of the last write.
local function findEra()
  local storedHalfLife, storedEra = unpack(read('HMGET', stateKey, 'halflife', 'era'))
  if storedHalfLife and storedHalfLife ~= halfLifeText then
    fail('CONFLICT', 'the stored scores have a half-life of ' .. storedHalfLife / 1e6 .. 's, not ' .. halfLife / 1e6 .. 's')
  end
  lastWritten = storedEra and storedEra + 0
  era = math.max(math.floor(clock() / (eraLength * halfLife)), lastWritten or 0)
  now = math.max(clock(), era * eraLength * halfLife)
  factor, scoresKey = inflation(era), keyOf(era)
  olderKey = read('EXISTS', keyOf(era - 1)) == 1 and keyOf(era - 1)
  firstEra = olderKey and era - 1 or era
end

-- storedScore returns a member's score as the present set holds it, or 0 if it has faded.
local function storedScore(member)
  local score = read('ZSCORE', scoresKey, member)
  score = score and score + 0 or (olderKey and read('ZSCORE', olderKey, member) or 0) / 2 ^ eraLength
  return score >= faded * factor and score or 0
end

-- dropFaded deletes the sets in which everything has faded, and from the other two
-- more faded members than the batch can add.
local function dropFaded()
  local last = lastWritten or era
  for old = last - 1, math.min(last, era - 2) do
    write('UNLINK', keyOf(old))
  end
  for live = firstEra, era do
    local key = keyOf(live)
    local n = math.min(read('ZCOUNT', key, '-inf', '(' .. exact(faded * inflation(live))), 99 + callCount)
    if n > 0 then
      write('ZREMRANGEBYRANK', key, '0', int(n - 1))
    end
  end
end

-- The highest score that the batch has stored.
local highest = 0

-- store gives a member an inflated score. The batch must end with keepUntilFaded.
local function store(member, score)
  write('ZADD', scoresKey, exact(score), member)
  highest = math.max(highest, score)
  if olderKey then
    write('ZREM', olderKey, member)
  end
  spend(5)
end

-- keepUntilFaded makes the keys last as long as what was stored, and drops some of
-- what has faded.
local function keepUntilFaded()
  if highest == 0 then
    return
  elseif lastWritten ~= era then
    write('HSET', stateKey, 'halflife', halfLifeText, 'era', int(era))
  end
  local life = ttl(now - clock() + halfLife * math.log(highest / factor / faded) / math.log(2))
  for _, key in ipairs({scoresKey, stateKey}) do
    if read('PTTL', key) < life + 0 then
      write('PEXPIRE', key, life)
    end
  end
  dropFaded()
end

return {
  halfLife, faded, stateKey, now, era, factor, firstEra, scoresKey, olderKey,
  exact, keyOf, inflation, findEra, storedScore, dropFaded, store, keepUntilFaded,
}
