-- Runs plain commands that only read, for a client that might send them to a replica.
--
-- Call   packed commands, each packed
-- Reply  that of each command
local read = import 'redis'
local batch, spend = import 'batch'
local split = import 'packed'

return batch(function(commands)
  local replies = {}
  for i, command in ipairs(split(commands)) do
    replies[i] = read(unpack(split(command)))
    spend(type(replies[i]) == 'table' and #replies[i] or 2, type(replies[i]) == 'string' and #replies[i])
  end
  return replies
end)
