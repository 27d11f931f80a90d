-- Deletes a large list or sorted set: hide takes it from its readers in one step,
-- and sweep erases its members in bounded ones, whoever calls it and whenever.
local prefix, read, write, attempt = import 'redis'
local spend = import 'batch'

-- A note for each hidden key, oldest first.
local trashKey = prefix .. 'trash'

-- hide renames a key and records it under a note. It says whether the key existed.
local function hide(key, hiddenKey, note)
  if read('EXISTS', key) == 0 then
    return false
  end
  write('RPUSH', trashKey, note)
  write('RENAME', key, hiddenKey)
  return true
end

-- sweepKey erases the first members of a hidden key. One that fails is dropped all
-- the same, so that it holds up no others.
local function sweepKey(key, note, erase)
  local kind = read('TYPE', key).ok
  if kind ~= 'list' and kind ~= 'zset' then
    write('UNLINK', key)
    return
  end
  local done, ok, failure = 0, true, nil
  for _, member in ipairs(read(kind == 'list' and 'LRANGE' or 'ZRANGE', key, '0', '127')) do
    done = done + 1
    ok, failure = attempt(erase, member, note)
    if not ok or not spend(4) then
      break
    end
  end
  if kind == 'list' then
    write('LTRIM', key, done, '-1')
  else
    write('ZREMRANGEBYRANK', key, '0', done - 1)
  end
  if not ok then
    error(failure, 0)
  end
end

-- sweep calls erase(member, note) for the members of hidden keys, as far as the
-- budget goes. keyOf(note) returns a note's hidden key. It returns 'more' if some
-- are left, 'emptied' if it took the last, and nothing if there were none.
local function sweep(keyOf, erase)
  local note = read('LINDEX', trashKey, '0')
  if not note then
    return nil
  end
  repeat
    local key = keyOf(note)
    sweepKey(key, note, erase)
    if read('EXISTS', key) == 0 then
      write('LPOP', trashKey)
      note = read('LINDEX', trashKey, '0')
    end
  until not note or not spend(5)
  return note and 'more' or 'emptied'
end

return {hide, sweep}
