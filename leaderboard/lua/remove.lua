-- Removes a member from all standings, with its data and its votes. The rules go
-- with the last one.
--
-- Keys   all of the board's
-- Call   member, the key of its votes
-- Reply  nothing
local prefix, read, write = import 'redis'
local batch, spend = import 'batch'
local settings = import 'settings'
local ties, rulesKey, checkRules, adoptRules = import 'rules'
local periodsKey = import 'periods'
local unindex = import 'ties'

-- removeFrom says whether the member was the last in the standings.
local function removeFrom(at, member)
  local score = read('ZSCORE', at .. 'scores', member)
  if not score then
    return false
  end
  write('ZREM', at .. 'scores', member)
  if ties ~= '' then
    unindex(at, member, score + 0)
  end
  return read('EXISTS', at .. 'scores') == 0
end

local function remove(member, votesKey)
  local periods = read('ZRANGE', periodsKey, '0', '-1')
  spend(10 + 2 * #periods)
  for _, name in ipairs(periods) do
    if removeFrom(prefix .. name .. ':', member) then
      write('ZREM', periodsKey, name)
    end
  end
  if removeFrom(prefix, member) then
    write('DEL', rulesKey, settings, prefix .. 'sequence', periodsKey)
  end
  write('HDEL', prefix .. 'data', member)
  write('UNLINK', votesKey)
end

return batch(remove, checkRules, adoptRules)
