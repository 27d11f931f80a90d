-- How the queue writes things in its keys, each with its reader.
local clock = import 'clock'

-- A lane is a priority, from 1 for high to 3 for low, followed by a tenant.
local function parseLane(lane)
  return string.sub(lane, 2), string.sub(lane, 1, 1)
end

local function isLane(text)
  return string.find(text, '^[123]%S+$') ~= nil
end

-- A job's record is packed. Its first fields are those that scripts need.
local LOST, USED, ERROR, EXPIRY, LANE, HOLDS = 1, 2, 4, 5, 6, 7

-- recordStart is a new record's first four fields: no lease lost, no attempt used,
-- the time due, and no error. Go packs the rest.
local function recordStart(due)
  return string.format('1:01:0%d:%s0:', #due, due)
end

-- lostLeases reads the first field of a record, which is one digit, without splitting it.
local function lostLeases(record)
  return (string.byte(record, #'1:' + 1) or 0) - string.byte('0')
end

-- parseHolds reads a record's HOLDS: its hashed unique and idempotency keys, each
-- of which may be '', and how long the second is remembered.
local function parseHolds(holds)
  return string.match(holds, '^([^,]*),([^,]*),(%d+)$')
end

-- sizeOfJob reads the last letter of an id: 'a' for a record below 1 KiB, which counts
-- as nothing, and then a letter for each power of two.
local function sizeOfJob(id)
  local doublings = (string.byte(id, -1) or 0) - string.byte('a')
  return doublings > 0 and 1024 * 2 ^ doublings or 0
end

-- An entry of a ready list is an id, and then readyStamp: the second in which it became ready.
local function readyStamp()
  return string.format('%010d', clock() / 1e6)
end

local function idOfReady(entry)
  return string.sub(entry, 1, -11)
end

local function secondOfReady(entry)
  return tonumber(string.sub(entry, -10), 10)
end

-- A member of a tenant's scheduled set is an id and then its priority.
local function scheduledMember(id, priority)
  return id .. priority
end

local function parseScheduled(member)
  return string.sub(member, 1, -2), string.sub(member, -1)
end

-- A member of the set of all dead jobs is an id and a tenant.
local function deadMember(id, name)
  return id .. ' ' .. name
end

local function parseDead(member)
  return string.match(member, '^(%S*) ?(.*)')
end

-- A worker's hash has a field for each job that it holds, and two of its own.
local function isJobField(field)
  return string.sub(field, 1, 1) ~= '.'
end

-- What the hash has for a job is the number of the claim, the lane, and whether it is cancelled.
local function heldValue(claim, lane, cancelled)
  return claim .. ' ' .. lane .. (cancelled and ' cancelled' or '')
end

-- The jobs of a claim share a few values, so each is parsed once.
local parsedHeld = {}

local function parseHeld(value)
  local held = parsedHeld[value]
  if not held then
    local claim, lane, cancelled = string.match(value, '^(%d+) ([123]%S+)(.*)')
    lane = lane or '2%'
    held = {claim = claim, lane = lane, name = string.sub(lane, 2), cancelled = cancelled ~= ''}
    parsedHeld[value] = held
  end
  return held
end

return {parseLane, isLane, LOST, USED, ERROR, EXPIRY, LANE, HOLDS, recordStart, lostLeases, parseHolds, sizeOfJob,
  readyStamp, idOfReady, secondOfReady, scheduledMember, parseScheduled, deadMember, parseDead,
  isJobField, heldValue, parseHeld}
