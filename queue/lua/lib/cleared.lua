-- The jobs that DeleteJobs has put in the trash. A note there is
-- "trash:<kind>:<id> <tenant>": a key without the prefix, and whose it was.
local prefix, write = import 'redis'
local hide, sweep = import 'trash'
local clearingKey = import 'keys'
local idOfReady, parseScheduled = import 'encodings'
local discard = import 'job'
local deleteDead = import 'dead'

-- setAside hides a key of jobs: 'ready', 'scheduled' or 'dead'. The mark goes on the
-- unique keys that the tenant takes from now on.
local function setAside(key, kind, name, mark, suffix)
  local hidden = 'trash:' .. kind .. ':' .. mark .. suffix
  if hide(key, prefix .. hidden, hidden .. ' ' .. name) then
    write('HSET', clearingKey, name, ' ' .. mark)
  end
end

local function parseNote(note)
  return string.match(note, '^(trash:(%l+):%S+) (%S+)$')
end

local function keyOfNote(note)
  return prefix .. (parseNote(note) or 'trash:')
end

local function eraseJob(member, note)
  local _, kind, name = parseNote(note)
  if kind == 'dead' then
    deleteDead(member, name)
  else
    discard(kind == 'ready' and idOfReady(member) or parseScheduled(member))
  end
end

-- sweepJobs deletes some, and says whether more are left.
local function sweepJobs()
  local result = sweep(keyOfNote, eraseJob)
  if result == 'emptied' then
    write('UNLINK', clearingKey)
  end
  return result == 'more'
end

return {setAside, sweepJobs}
