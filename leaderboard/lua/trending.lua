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

local function exact(number)
  return string.format('%.17g', number)
end

local function scoresOf(era)
  return prefix .. 'scores:' .. int(era)
end

-- present returns the era, the time, and the era of the last write if there is
-- one. A clock that is set back stops at the start of that era.
local function present()
  local stored = call('HMGET', state, 'halflife', 'era')
  if stored[1] and stored[1] ~= setting(1) then
    fail('CONFLICT', 'the stored scores have a half-life of ' .. stored[1] / 1000000 .. 's, not ' .. halfLife / 1000000 .. 's')
  end
  local written = stored[2] and stored[2] + 0
  local era = math.max(math.floor(clock() / (eraLength * halfLife)), written or 0)
  return era, math.max(clock(), era * eraLength * halfLife), written
end

-- inflation is what a true score is multiplied by in an era's set.
local function inflation(era, now)
  local elapsed = now - era * eraLength * halfLife
  local whole = math.floor(elapsed / halfLife)
  return 2 ^ whole * 2 ^ ((elapsed - whole * halfLife) / halfLife)
end

-- storedScore returns a member's score as the set of this era holds it, or 0 if it has faded.
local function storedScore(member, era, now)
  local score = call('ZSCORE', scoresOf(era), member)
  score = score and score + 0 or (call('ZSCORE', scoresOf(era - 1), member) or 0) / 2 ^ eraLength
  return score >= faded * inflation(era, now) and score or 0
end

-- dropEnded deletes the sets in which everything has faded.
local function dropEnded(era, written)
  for old = (written or era) - 1, math.min(written or era, era - 2) do
    call('UNLINK', scoresOf(old))
  end
end

-- sweep removes up to 100 faded members from an era's set.
local function sweep(era, now)
  local n = math.min(call('ZCOUNT', scoresOf(era), '-inf', '(' .. exact(faded * inflation(era, now))), 100)
  if n > 0 then
    call('ZREMRANGEBYRANK', scoresOf(era), '0', int(n - 1))
  end
  spend(5 + n)
end

-- store gives a member an inflated score, keeps the keys until it fades, and
-- clears away some of what has faded.
local function store(member, score, era, now, written)
  call('ZADD', scoresOf(era), exact(score), member)
  call('ZREM', scoresOf(era - 1), member)
  if written ~= era then
    call('HSET', state, 'halflife', setting(1), 'era', int(era))
    dropEnded(era, written)
  end
  local life = ttl(now - clock() + halfLife * math.log(score / inflation(era, now) / faded) / math.log(2))
  for _, key in ipairs({scoresOf(era), state}) do
    if call('PTTL', key) < life + 0 then
      call('PEXPIRE', key, life)
    end
  end
  spend(15)
  sweep(era, now)
  sweep(era - 1, now)
end
