-- The queue's keys, which Queue.Schema describes. Tenants arrive escaped.
local prefix = import 'redis'
local int = import 'clock'

local jobsKey = prefix .. 'jobs'
local stateKey = prefix .. 'state'
local tenantsKey = prefix .. 'tenants'
local turnsKey = prefix .. 'turns'
local backlogsKey = prefix .. 'backlogs'
local dueKey = prefix .. 'due'
local uniqueKey = prefix .. 'unique'
local workersKey = prefix .. 'workers'
local clearingKey = prefix .. 'clearing'
local allDeadKey = prefix .. 'dead'

local function readyKey(name, priority)
  return prefix .. 'ready:' .. name .. ':' .. priority
end

local function scheduledKey(name)
  return prefix .. 'scheduled:' .. name
end

local function deadKey(name)
  return prefix .. 'dead:' .. name
end

local function workerKey(worker)
  return prefix .. 'worker:' .. worker
end

local function onceKey(hash)
  return prefix .. 'once:' .. hash
end

local function minuteKey(micros)
  return prefix .. 'minute:' .. int(micros / 60e6)
end

return {jobsKey, stateKey, tenantsKey, turnsKey, backlogsKey, dueKey, uniqueKey, workersKey, clearingKey, allDeadKey,
  readyKey, scheduledKey, deadKey, workerKey, onceKey, minuteKey}
