-- Time is Redis's, in whole microseconds. ARGV[1] is the clock of a test, or ''.
local readKeyless = import 'redis'

-- What clock has returned, or 0.
local instant = 0

-- clock returns the time, which is the same for the whole batch.
local function clock()
  if instant == 0 then
    if ARGV[1] == '' then
      local time = readKeyless('TIME')
      instant = time[1] * 1000000 + time[2]
    else
      instant = ARGV[1] + 0
    end
  end
  return instant
end

-- int prints an integer exactly. tostring and .. keep only 14 digits.
local function int(n)
  return string.format('%d', n)
end

-- ttl is the TTL, in milliseconds, of a key that is needed for so many more
-- microseconds. Scripts compare stored deadlines and TTLs only collect
-- garbage, so it errs late: much later under a test's clock, which stands still.
local function ttl(micros)
  return string.format('%d', micros / 1000 + (ARGV[1] == '' and 1000 or 3600000))
end

return {instant, clock, int, ttl}
