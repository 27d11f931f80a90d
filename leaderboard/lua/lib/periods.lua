-- The all-time standings are the sorted set `scores` under the board's prefix. Those
-- of a day, week or month are the same under a prefix of their own.
local prefix, write, fail = import 'redis'
local options = import 'batch'
local clock, int, ttl = import 'clock'
local ties = import 'rules'

local periodsKey = prefix .. 'periods'

-- readPeriods reads what calendar.options writes in Go: for each period a name, a
-- start, an end, and an expiry or 0. One that has a start must be the present one.
local function readPeriods(name, from, to, expiry, ...)
  if not name then
    return
  elseif from ~= '' and (clock() < from + 0 or clock() >= to + 0) then
    fail('PERIOD', '')
  end
  return {name = name, at = prefix .. name .. ':', from = from, expiry = expiry + 0}, readPeriods(...)
end

-- givenPeriods returns the periods that follow the board's four rules in the options.
local function givenPeriods()
  return readPeriods(select(5, options()))
end

-- retain lists a period that has scores, and keeps its keys until it expires.
local function retain(period)
  local forGood = period.expiry == 0
  if write('ZADD', periodsKey, forGood and '+inf' or int(period.expiry), period.name) == 1 then
    local dayAgo = clock() - 86400e6
    write('ZREMRANGEBYSCORE', periodsKey, '-inf', int(dayAgo))
  end
  for _, key in ipairs(ties == '' and {'scores'} or {'scores', 'distinct', 'order', 'arrivals'}) do
    if forGood then
      write('PERSIST', period.at .. key)
    else
      write('PEXPIRE', period.at .. key, ttl(period.expiry - clock()))
    end
  end
end

return {periodsKey, givenPeriods, retain}
