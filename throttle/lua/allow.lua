-- Charges a cost to all of a key's rules, or to none.
--
-- Keys   use:<key>, use:<key>:<counter>, ever:<key>
-- Call   the key of the record, cost
-- Reply  what remains, the wait and the reset of each rule; then any wait for a block.
--        Or, as Redis is slow to send lists, only the counter that was charged,
--        from which rule.standing in result.go works out the rest.
local read = import 'redis'
local batch, column = import 'batch'
local now, rules, readRules = import 'rules'
local onlyCounter, saveRecord, repairTTL = import 'record'
local tokenBucket, fixedWindow = import 'algorithms'

-- The record of each key in the batch, as it stands.
local records = {}

-- The policy's one rule and its algorithm, if it is a bucket or a window alone.
local rule, algorithm

local function before()
  readRules()
  rule = not rules[2] and rules[1]
  local letter = rule and rule.letter
  local isBucket, isFixed, isCalendar = letter == 'b', letter == 'f', letter == 'c'
  algorithm = isBucket and tokenBucket or (isFixed or isCalendar) and fixedWindow
  local keys = column(1)
  local found = read('MGET', unpack(keys))
  for i = 1, #keys do
    records[keys[i]] = found[i] or ''
  end
end

-- Every other case takes much more code, which is loaded only when one comes.
local decideInFull

local function allowInFull(key, cost)
  if not decideInFull then
    local decide = import 'decide'
    decideInFull = decide
  end
  local standing
  standing, records[key] = decideInFull(key, records[key], cost)
  return standing
end

local function allow(key, cost)
  cost = cost + 0
  local record = records[key]
  -- a and b are the algorithm's numbers. A deadline after rule.latest is from another
  -- policy, or from a clock that was ahead.
  local id, ends, a, b = onlyCounter(record)
  ends = ends and ends + 0
  local isUsual = algorithm and cost > 0 and (record == '' or id == rule.id and ends <= rule.latest)
  if not isUsual then
    return allowInFull(key, cost)
  end
  if ends and ends <= now then
    ends, a, b = nil, nil, nil
  end
  local remaining, wait, reset, charged = algorithm(rule, key, cost, true, ends, a, b)
  if charged then
    records[key] = saveRecord(key, charged, reset)
    return charged
  end
  repairTTL(key, reset)
  return {remaining, wait, reset}
end

return batch(allow, before)
