-- What the scripts that change scores share. They gather changes in sheets, one
-- for all time and one for each period, and store each with one ZADD.

local sheets, periodsOf = {}, {}

local function sheet(name, from, expiry)
  if not sheets[name] then
    -- A member's place is its index in scores and was, and half of its
    -- index in changes, which is what ZADD takes.
    sheets[name] = {name = name, at = name == '' and prefix or prefix .. name .. ':', from = from, expiry = expiry,
      places = {}, scores = {}, was = {}, changes = {}}
    sheets[#sheets + 1] = sheets[name]
  end
  return sheets[name]
end

-- sheetsOf returns the all-time sheet, and those of a list of present periods.
local function sheetsOf(periods)
  local list = periodsOf[periods]
  if not list then
    list = {sheet('')}
    for text in string.gmatch(periods, '%S+') do
      list[#list + 1] = sheet(parsePeriod(text))
    end
    periodsOf[periods] = list
  end
  return list
end

-- scoreOn returns a member's score with the changes so far, or false.
local function scoreOn(s, member)
  local place = s.places[member]
  if place then
    return s.scores[place]
  end
  local stored = call('ZSCORE', s.at .. 'scores', member)
  return stored and stored + 0
end

-- put notes a member's new score, and returns it as text.
local function put(s, member, old, score)
  local place, text = s.places[member], exact(score)
  if not place then
    place = #s.scores + 1
    s.places[member], s.was[place] = place, old
  end
  s.scores[place], s.changes[2 * place - 1], s.changes[2 * place] = score, text, member
  if ties ~= '' then
    s.arrivals = s.arrivals or {}
    s.arrivals[#s.arrivals + 1] = place
  end
  return text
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

-- unindex takes a member that has left a score out of the sets for ties.
local function unindex(at, member, score)
  if ties ~= 'dense' then
    call('ZREM', at .. 'order', (call('HGET', at .. 'arrivals', member) or '') .. member)
    call('HDEL', at .. 'arrivals', member)
  elseif call('ZCOUNT', at .. 'scores', score, score) == 0 then
    call('ZREM', at .. 'distinct', score)
  end
end

local function index(s)
  local before = ties ~= 'dense' and call('INCRBY', prefix .. 'sequence', #s.arrivals) - #s.arrivals
  for i, place in ipairs(s.arrivals) do
    local score, member = s.changes[2 * place - 1], s.changes[2 * place]
    unindex(s.at, member, exact(s.was[place] or s.scores[place]))
    if before then
      -- Equal scores are in byte order, which a highest-first board reads backwards.
      local arrival = string.format('%016d', ascending and before + i or 2 ^ 53 - before - i)
      call('ZADD', s.at .. 'order', score, arrival .. member)
      call('HSET', s.at .. 'arrivals', member, arrival)
    else
      call('ZADD', s.at .. 'distinct', score, score)
    end
  end
end

local function retain(s)
  local periods = prefix .. 'periods'
  if call('ZADD', periods, s.expiry == 0 and '+inf' or int(s.expiry), s.name) == 1 then
    call('ZREMRANGEBYSCORE', periods, '-inf', int(clock() - 86400e6))
  end
  for _, key in ipairs(ties == '' and {'scores'} or {'scores', 'distinct', 'order', 'arrivals'}) do
    if s.expiry == 0 then
      call('PERSIST', s.at .. key)
    else
      call('PEXPIRE', s.at .. key, ttl(s.expiry - clock()))
    end
  end
end

-- A write that changes nothing adopts too: it has judged the scores by its options.
local function adoptUnlessEmpty()
  if toAdopt[1] and call('EXISTS', prefix .. 'scores') == 1 then
    adopt()
  end
end

local function store(newRules)
  for _, s in ipairs(sheets) do
    if s.scores[1] then
      call('ZADD', s.at .. 'scores', unpack(s.changes))
      if ties ~= '' then
        index(s)
      end
      if s.expiry then
        retain(s)
      end
      if newRules then
        call('SET', rules, ties)
      end
    end
  end
  adoptUnlessEmpty()
end

-- serve answers each call with what change returns for its place in ARGV, and
-- then stores the sheets. change must fail before it puts anything.
local function serve(change)
  local newRules, served = checkRules(), 0
  repeat
    served = served + 1
    local ok, result = pcall(change, base + (served - 1) * width, served)
    if not ok then
      reject(served, result)
    end
    reply[2 + served] = ok and result
    budget = budget - (ties == '' and 3 or 12) * #sheets
  until served == count or budget <= 0
  store(newRules)
  return served
end

