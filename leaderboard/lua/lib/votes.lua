-- A member's votes are a hash of "<1 or -1> <time>" by voter. The time of an imported
-- vote is negated, so that it is before every period.
local read, write, corrupt = import 'redis'

-- readVote returns a vote and its time, or '0' if there is none.
local function readVote(key, voter)
  local stored = read('HGET', key, voter)
  if not stored then
    return '0', 0
  end
  local value, cast = string.match(stored, '^(%-?[01]) (%-?%d+)$')
  return value or corrupt(), cast + 0
end

local function writeVote(key, voter, value, cast)
  write('HSET', key, voter, value .. ' ' .. cast)
end

return {readVote, writeVote}
