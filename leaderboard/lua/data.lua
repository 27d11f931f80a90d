-- Sets the data of a member that is on the board. That does not depend on the
-- board's order, so no process is refused.
--
-- Keys   scores, data, settings
-- Call   member, data or '' for none
-- Reply  nothing
local prefix, read, write, fail = import 'redis'
local batch = import 'batch'
local settings = import 'settings'
local lowestFirst = import 'rules'

local hasWritten

return batch(function(member, data)
  if not read('ZSCORE', prefix .. 'scores', member) then
    fail('NOTFOUND', 'the member is not on the board')
  elseif data == '' then
    write('HDEL', prefix .. 'data', member)
  else
    write('HSET', prefix .. 'data', member, data)
  end
  hasWritten = true
end, nil, function()
  if hasWritten then
    write('HSETNX', settings, 'LowestFirst', lowestFirst)
  end
end)
