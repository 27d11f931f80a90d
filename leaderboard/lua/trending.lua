-- What the scripts of trending share. Rather than shrink old scores, it inflates
-- new weights: a stored score is the true one times 2^(half-lives since its era
-- began). An era is 128 half-lives and has a sorted set of its own, so numbers
-- stay finite and keep all their digits. A member is in one set only, and moves
-- to the present era's when it is added to. No score outlasts the next era.
--
-- Settings  the half-life in microseconds, the score below which a member has faded

local state = prefix .. 'state'
local halfLife = setting(1) + 0
local faded = setting(2) + 0
local eraLength = 128

-- What present finds: the era, the time, the era of the last write or false, the
-- present inflation, the era's set, and the one before it or false.
local era, now, written, factor, scores, older

-- The highest score that the batch has stored, and whether it has swept.
local highest, swept = 0, false

local function exact(number)
  return string.format('%.17g', number)
end

local function scoresOf(era)
  return prefix .. 'scores:' .. int(era)
end

-- inflation is what a true score is multiplied by in an era's set.
local function inflation(held)
  local elapsed = now - held * eraLength * halfLife
  local whole = math.floor(elapsed / halfLife)
  return 2 ^ whole * 2 ^ ((elapsed - whole * halfLife) / halfLife)
end

-- present looks at the clock and the state, once for a batch. A clock that is
-- set back stops at the start of the era of the last write.
local function present()
  if era then
    return
  end
  local stored = call('HMGET', state, 'halflife', 'era')
  if stored[1] and stored[1] ~= setting(1) then
    fail('CONFLICT', 'the stored scores have a half-life of ' .. stored[1] / 1000000 .. 's, not ' .. halfLife / 1000000 .. 's')
  end
  written = stored[2] and stored[2] + 0
  era = math.max(math.floor(clock() / (eraLength * halfLife)), written or 0)
  now = math.max(clock(), era * eraLength * halfLife)
  factor, scores, older = inflation(era), scoresOf(era), scoresOf(era - 1)
  older = call('EXISTS', older) == 1 and older
end

-- storedScore returns a member's score as the present set holds it, or 0 if it has faded.
local function storedScore(member)
  local score = call('ZSCORE', scores, member)
  score = score and score + 0 or (older and call('ZSCORE', older, member) or 0) / 2 ^ eraLength
  return score >= faded * factor and score or 0
end

-- sweep deletes the sets in which everything has faded, and from the other two
-- more faded members than the batch can add. It acts once for a batch.
local function sweep()
  if swept then
    return
  end
  swept = true
  for old = (written or era) - 1, math.min(written or era, era - 2) do
    call('UNLINK', scoresOf(old))
  end
  for held = older and era - 1 or era, era do
    local key = scoresOf(held)
    local n = math.min(call('ZCOUNT', key, '-inf', '(' .. exact(faded * inflation(held))), 99 + count)
    if n > 0 then
      call('ZREMRANGEBYRANK', key, '0', int(n - 1))
    end
    spend(5 + n)
  end
end

-- store gives a member an inflated score, keeps the keys until it fades, and
-- clears away some of what has faded.
local function store(member, score)
  call('ZADD', scores, exact(score), member)
  if older then
    call('ZREM', older, member)
  end
  if written ~= era and highest == 0 then
    call('HSET', state, 'halflife', setting(1), 'era', int(era))
  end
  if score > highest then
    highest = score
    local life = ttl(now - clock() + halfLife * math.log(score / factor / faded) / math.log(2))
    for _, key in ipairs({scores, state}) do
      if call('PTTL', key) < life + 0 then
        call('PEXPIRE', key, life)
      end
    end
  end
  spend(5)
  sweep()
end
