-- Charges a cost to all of a key's rules, or to none.
--
-- Keys   use:<key>, use:<key>:<counter>, ever:<key>
-- Call   the name of the record, plan
-- Reply  what remains and the reset, if the usual case allowed the call. Else a
--        list such as decide returns, and a 0.

local lastMicros, lastTTL

local function save(name, record, micros)
  -- Many keys of a batch expire in the same second, and printing is slow.
  micros = micros - micros % 1e6 + 1e6
  if micros ~= lastMicros then
    lastMicros, lastTTL = micros, ttl(micros)
  end
  -- GET fails on a key of another type, which MGET reads as missing.
  call('SET', name, record, 'PX', lastTTL, 'GET')
end

-- repair gives a TTL to a record or a list that has lost its own.
local function repair(name, record)
  for _, key in ipairs(timedKeys(name, record)) do
    if call('PTTL', key) == -1 then
      local _, micros = rewrite(record, {})
      call('PEXPIRE', key, ttl(micros))
    end
  end
end

-- allow returns the two values of the reply, and the record as it now stands.
local function allow(name, plan, record)
  local rule, cost = plan[1], plan.cost
  local ends, a, b, standing, counter, reset
  if record then
    ends, a, b = match(record, rule.alone)
  end
  ends = ends and ends + 0
  local settled = not record or (ends and ends <= rule.latest)
  if plan.simple and settled then
    -- The usual case, one rule and no other counter, needs only one pass.
    if ends and ends <= now then
      ends, a, b = nil, nil, nil
    end
    local remaining, wait
    remaining, wait, reset, counter = rule.step(rule, name, cost, true, ends, a, b)
    standing = wait == 0 and remaining or {remaining, wait, reset, 0}
  else
    local changed
    record = settle(plan, name, record or '')
    standing, changed = decide(plan, name, record, true)
    if next(changed) then
      counter, reset = rewrite(record, changed)
    end
  end
  if counter then
    save(name, counter, reset)
  elseif record and record ~= '' then
    repair(name, record)
  end
  return standing, reset or 0, counter or record
end

return together(function()
  local names, written, ARGV, pcall, reply = {}, {}, ARGV, pcall, reply
  for i = 1, count do
    names[i] = ARGV[base + 2 * i - 1]
  end
  local found = call('MGET', unpack(names))
  for i = 1, count do
    local name, text = names[i], ARGV[base + 2 * i]
    local ok, standing, reset, record = pcall(allow, name, plans[text] or parse(text), written[name] or found[i])
    if not ok then
      reject(i, standing)
      standing, reset = 0, 0
    elseif record ~= '' then
      written[name] = record
    end
    reply[2 * i + 1], reply[2 * i + 2] = standing, reset
    if budget <= 0 then
      return i
    end
  end
  return count
end)
