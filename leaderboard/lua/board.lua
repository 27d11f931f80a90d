-- What a board's scripts share.
--
-- The all-time standings and each period's are a sorted set, `scores`, under a
-- prefix of their own. Dense ranks add the set of distinct scores. First-wins
-- ranks add `order`, whose members start with the number of their arrival at
-- their score, and `arrivals`, which has that number for each member.
--
-- Settings  whether the lowest score is best; the rule for ties, '' if shared;
--           the set of periods; their zone

local ascending = setting(1) ~= ''
local ties = setting(2)
local data = prefix .. 'data'
local rules = prefix .. 'rules'
local unstored

-- exact prints a score so that it reads back unchanged.
local function exact(score)
  return string.format(score % 1 == 0 and '%d' or '%.17g', score)
end

-- checkRules refuses a process that would misread or spoil the sets beside the
-- scores. It returns whether the rule was still to be stored when the batch began.
local function checkRules()
  if unstored == nil then
    local stored = call('GET', rules) or ''
    if stored ~= ties and (stored ~= '' or call('EXISTS', prefix .. 'scores') == 1) then
      fail('CONFLICT', 'the stored Ties is ' .. (stored == '' and 'shared' or stored)
        .. ', and this process has ' .. (ties == '' and 'shared' or ties))
    end
    agree('LowestFirst', tostring(ascending))
    unstored = stored ~= ties
  end
  return unstored
end

-- checkCalendar refuses a process that would leave a period out, or cut it elsewhere.
local function checkCalendar()
  agree('Periods', setting(3))
  if setting(3) ~= '[]' then
    agree('Zone', setting(4))
  end
end

-- parsePeriod reads "<name>,<start>,<end>,<expiry or 0>". With a start other than
-- '', the period must be the present one.
local function parsePeriod(text)
  local name, from, to, expiry = string.match(text, '^([^,]+),(%-?%d*),(%-?%d+),(%-?%d+)$')
  if from ~= '' and (clock() < from + 0 or clock() >= to + 0) then
    fail('PERIOD', '')
  end
  return name, from, expiry + 0
end

