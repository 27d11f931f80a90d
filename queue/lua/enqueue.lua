-- Stores jobs that are due at once and have no keys, in the order of the calls.
-- admit.lua stores the others.
--
-- Keys   jobs, ready:<tenant>:<priority>, tenants, turns, backlogs, state
-- Call   id, tenant, priority, the record from its fifth field on
-- Reply  nothing
local write = import 'redis'
local clock, int = import 'clock'
local batch = import 'batch'
local jobsKey, readyKey = import 'keys'
local recordStart, readyStamp = import 'encodings'
local takePlace = import 'place'
local loaded, tenant, saveBusy = import 'tenants'

local start, stamp

-- The id and record of each job. A lane's first entry is pushed at once, which fails
-- only that call if the key is damaged. Its later ones gather here, by key.
local records, laterEntries = {}, {}

local function before()
  takePlace()
  start, stamp = recordStart(int(clock())), readyStamp()
end

local function enqueue(id, name, priority, body)
  local t, key = tenant(name), readyKey(name, priority)
  local later = laterEntries[key]
  if later then
    later[#later + 1] = id .. stamp
  else
    write('RPUSH', key, id .. stamp)
    laterEntries[key] = {}
  end
  t[priority + 0] = t[priority + 0] + 1
  records[#records + 1], records[#records + 2] = id, start .. body
end

local function after()
  if not records[1] then
    return
  end
  write('HSET', jobsKey, unpack(records))
  for key, later in pairs(laterEntries) do
    if later[1] then
      write('RPUSH', key, unpack(later))
    end
  end
  saveBusy(loaded)
end

return batch(enqueue, before, after)
