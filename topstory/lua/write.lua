-- What the scripts that write share.

local lastID = prefix .. 'last-id'
local trimStep = 100

-- tooOld says why retention would remove a story at once, if it would. The
-- story may be stored already, under another date.
local function tooOld(date, id)
  if maxAge > 0 and date + 0 <= clock() - maxAge then
    return 'the story is older than MaxAge'
  elseif maxStories > 0 then
    local ahead = positionAfter(date, id)
    local own = call('ZREVRANK', dates, id)
    local scheduled = newerThan(int(clock()))
    if own and own >= scheduled and own < ahead then
      ahead = ahead - 1
    end
    if ahead - scheduled >= maxStories then
      return 'the story is older than those that MaxStories keeps'
    end
  end
end

local function checkDate(date, id)
  local reason = tooOld(date, id)
  if reason then
    fail('CONFLICT', reason)
  end
end

-- store writes a story in the form that find returns.
local function store(story)
  local id = story[1]
  call('HSET', headlines, id, story[3])
  call('HSET', urls, id, story[4])
  call('HSET', descriptions, id, story[5])
  if story[6] ~= '' then
    call('HSET', details, id, story[6])
  end
  call('ZADD', dates, story[2], id)
  spend(15, 2 * (#story[3] + #story[4] + #story[5] + #story[6]))
end

local function remove(ids)
  call('ZREM', dates, unpack(ids))
  for _, hash in ipairs({headlines, urls, descriptions, details}) do
    call('HDEL', hash, unpack(ids))
  end
  spend(10 * #ids)
end

-- trim removes some of the stories that retention hides, and returns how many.
local function trim()
  local n = retains and math.min(call('ZCARD', dates) - kept(), trimStep) or 0
  if n > 0 then
    remove(call('ZRANGE', dates, 0, int(n - 1)))
  end
  return n
end

-- mayVacate says whether a public story can leave its place, with none that
-- MaxStories hides left to move up into it. Otherwise it has removed some of
-- those, and the call must be made again.
local function mayVacate()
  return trim() < trimStep or maxStories == 0
end

local function missing(id)
  fail('NOTFOUND', 'story ' .. id)
end
