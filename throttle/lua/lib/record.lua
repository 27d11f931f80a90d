-- A key's record is a string of counters, such as "f60000000 1767614460000000 3;".
-- Each has an id, a deadline and up to two numbers of its algorithm. The id is the
-- algorithm and the period but not the limit, so usage survives a new limit.
-- A block is a counter with the id x and only a deadline.
local prefix, read, write, corrupt = import 'redis'
local clock, ttl = import 'clock'

local function counter(id, ends, a, b)
  return string.format(b and '%s %d %d %d;' or a and '%s %d %d;' or '%s %d;', id, ends, a or 0, b or 0)
end

-- onlyCounter returns the id, deadline and numbers of a record that has one counter.
local function onlyCounter(record)
  return string.match(record, '^(%w+) (%d+) (%d+) ?(%d*);$')
end

-- counterOf returns the deadline and numbers of a counter, unless it has ended.
local function counterOf(record, id)
  local ends, a, b = string.match(';' .. record, ';' .. id .. ' (%d+) ?(%d*) ?(%d*);')
  if ends and ends + 0 > clock() then
    return ends + 0, a, b
  end
end

-- rewrite returns record with the changed counters, by id, and without those that
-- have ended, and the time until the last deadline. It fails on a corrupt record.
local function rewrite(record, changed)
  local kept, last, size = '', clock(), 0
  for text, id, ends in string.gmatch(record, '((%w+) (%d+)[ %d]*;)') do
    size = size + #text
    if not changed[id] and ends + 0 > clock() then
      kept, last = kept .. text, math.max(last, ends + 0)
    end
  end
  if size ~= #record then
    corrupt()
  end
  for _, text in pairs(changed) do
    kept, last = kept .. text, math.max(last, string.match(text, ' (%d+)') + 0)
  end
  return kept, last - clock()
end

local lastMicros, lastTTL

-- saveRecord stores a record that is needed for so long, and returns it.
local function saveRecord(key, record, micros)
  -- Many records of a batch end in the same second, and printing is slow.
  micros = micros - micros % 1e6 + 1e6
  if micros ~= lastMicros then
    lastMicros, lastTTL = micros, ttl(micros)
  end
  -- GET fails on a key of another type, which MGET reads as missing.
  write('SET', key, record, 'PX', lastTTL, 'GET')
  return record
end

-- repairTTL gives a TTL back to a key that has lost its own.
local function repairTTL(key, micros)
  if read('PTTL', key) == -1 then
    write('PEXPIRE', key, ttl(micros))
  end
end

-- timedKeys returns a record's key, and those of its sliding windows' lists.
local function timedKeys(key, record)
  local keys = {key}
  for id in string.gmatch(';' .. record, ';(s%w+)') do
    keys[#keys + 1] = key .. ':' .. id
  end
  return keys
end

-- totalsKey is where a key's counts for all time are, apart from its record, which expires.
local function totalsKey(key)
  return prefix .. 'ever:' .. string.sub(key, #prefix + #'use:' + 1)
end

return {counter, onlyCounter, counterOf, rewrite, saveRecord, repairTTL, timedKeys, totalsKey}
