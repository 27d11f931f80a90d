-- Charges a cost to all of a key's rules, or to none.
--
-- Keys   use:<key>, log:<key>:<counter>
-- Call   key, plan
-- Reply  the time; then what remains, the wait and the reset. For a plan of
--        several rules, a list of those three for each, and two unused values.

local stored = {}
local ttls = {}

local function save(name, record, micros)
  local expiry = ttls[micros]
  if not expiry then
    expiry = ttl(micros)
    ttls[micros] = expiry
  end
  if stored[name] then
    call('SET', name, record, 'PX', expiry)
  elseif not call('SET', name, record, 'PX', expiry, 'NX') then
    -- MGET reads a key of another type as missing.
    error('WRONGTYPE the record is not a string', 0)
  end
  stored[name] = record
end

local function repair(name, record)
  if call('PTTL', name) == -1 then
    local _, micros = rewrite(record, {})
    call('PEXPIRE', name, ttl(micros))
  end
end

local function allow(name, key, plan)
  local record = stored[name] or ''
  local rule, cost = plan[1], plan.cost
  local from, to, ends, a, b = find(record, rule.pattern)
  if plan[2] or cost == 0 or record ~= '' and (from ~= 1 or to ~= #record) then
    spend(10 * #plan)
    local standing, changed = decide(plan, key, record, true)
    if next(changed) then
      save(name, rewrite(record, changed))
    else
      repair(name, record)
    end
    return standing, 0, 0
  end
  -- The usual case, one rule and no other counter, needs only one pass.
  ends = ends and ends + 0
  if ends and ends <= now then
    ends, a, b = nil, nil, nil
  end
  local remaining, wait, reset, counter = rule.step(rule, key, cost, true, ends, a, b)
  if counter then
    save(name, counter, reset)
  else
    repair(name, record)
  end
  return remaining, wait, reset
end

return together(function()
  local names, ARGV = {}, ARGV
  for i = 1, count do
    names[i] = records .. ARGV[base + 2 * i - 1]
  end
  local found = call('MGET', unpack(names))
  for i = 1, count do
    stored[names[i]] = found[i]
  end
  for i = 1, count do
    local text = ARGV[base + 2 * i]
    local ok, remaining, wait, reset = pcall(allow, names[i], ARGV[base + 2 * i - 1], plans[text] or parse(text))
    if not ok then
      reject(i, remaining)
      remaining, wait, reset = 0, 0, 0
    end
    reply[4 * i - 1], reply[4 * i], reply[4 * i + 1], reply[4 * i + 2] = now, remaining, wait, reset
    if budget <= 0 then
      return i
    end
  end
  return count
end)
