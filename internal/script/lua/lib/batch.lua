-- The driver of every script. A script serves a batch of calls in one slot, and
-- ends with `return batch(serve)`.
--
-- KEYS[1]  the prefix of the instance's keys
-- KEYS[2]  a second key that never exists. While a slot migrates, Redis then
--          answers TRYAGAIN instead of running the script on half of the data.
-- ARGV     the clock of a test or '', the number of calls, the number of
--          arguments in each, the instance's options, then the calls
-- Reply    a header, then one value for each call that was served. The header is
--          the clock; or after failures a list of the clock, whether the script
--          wrote, and each failure's call (0 for all) and message.
local prefix, wrote, explain = import 'redis'
local instant = import 'clock'

local callCount, argumentCount = ARGV[2] + 0, ARGV[3] + 0
local lastOption = #ARGV - callCount * argumentCount

-- The work that the script may still do, in rough microseconds.
local budget = 2500

-- What wake has gathered: a set of topics, and the message that packs them.
local topics, topicsMessage

-- options returns the instance's options.
local function options()
  return unpack(ARGV, 4, lastOption)
end

-- column returns the nth argument of every call, for a command that reads for all.
local function column(n)
  local values = {false}
  for call = 1, callCount do
    values[call] = ARGV[lastOption + (call - 1) * argumentCount + n]
  end
  return values
end

-- spend counts work, and says whether the script may do more. The calls that a
-- script leaves unserved are sent again.
local function spend(micros, bytes)
  budget = budget - micros - (bytes or 0) / 128
  return budget > 0
end

-- wake tells listeners about a topic, in one message after the batch.
local function wake(topic)
  topics = topics or {}
  if not topics[topic] then
    topics[topic] = true
    topicsMessage = (topicsMessage or '') .. string.format('%d:', #topic) .. topic
  end
end

-- batch answers each call with what serve returns for its arguments: one value,
-- which may be a list. A call that fails does not fail the others.
--
-- before and after, if given, run once: to check or read for all calls, and to
-- store what they have gathered. If either fails, so do all the calls.
local function batch(serve, before, after)
  local reply, failures, ok, result = {0, nil}, nil, true, nil
  if before then
    ok, result = pcall(before)
  end
  if ok then
    local pcall, unpack, arguments, at = pcall, unpack, ARGV, lastOption
    for call = 1, callCount do
      local served, value = pcall(serve, unpack(arguments, at + 1, at + argumentCount))
      reply[call + 1] = served and value or false
      if not served then
        failures = failures or {0, 0}
        table.insert(failures, call)
        table.insert(failures, explain(value))
      end
      at, budget = at + argumentCount, budget - 3
      if budget <= 0 then
        break
      end
    end
    if after then
      ok, result = pcall(after)
    end
  end
  if not ok then
    failures = failures or {0, 0}
    table.insert(failures, 0)
    table.insert(failures, explain(result))
  end
  if topicsMessage then
    -- Only a hint, so an ACL that forbids it does not fail the writes.
    redis.pcall('PUBLISH', prefix .. 'wake', topicsMessage)
  end
  if not failures then
    reply[1] = instant
    return reply
  end
  for i = 4, wrote and 0 or #failures, 2 do
    -- A server that refuses one write for these reasons refuses them all. As the
    -- script's own error, it makes the client reconnect and retry. Redis 6.2 and
    -- miniredis put a position first.
    local failure = string.gsub(failures[i], '^[@<][%w_>]+: ?%d+: %-?', '')
    local refusal = string.match(failure, '^READONLY [^\r\n(]*') or string.match(failure, '^NOREPLICAS [^\r\n(]*')
    if refusal then
      return {err = refusal}
    end
  end
  failures[1], failures[2], reply[1] = instant, wrote and 1 or 0, failures
  return reply
end

return {callCount, options, column, spend, wake, batch}
