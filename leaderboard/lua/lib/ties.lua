-- The keys that ties add to the standings under the prefix `at`. Dense ranks add
-- `distinct`, the set of scores. First-wins ranks add `order`, where each member comes
-- after the 16-digit number of its arrival at its score, and `arrivals`, which has
-- that number for each member.
local prefix, read, write = import 'redis'
local ascending, firstWins = import 'rules'
local exact = import 'score'

local function orderEntry(at, member)
  return (read('HGET', at .. 'arrivals', member) or '') .. member
end

local function memberIn(entry)
  return string.sub(entry, 17)
end

-- unindex takes out a member that has left a score.
local function unindex(at, member, score)
  if firstWins then
    write('ZREM', at .. 'order', orderEntry(at, member))
    write('HDEL', at .. 'arrivals', member)
  elseif read('ZCOUNT', at .. 'scores', exact(score), exact(score)) == 0 then
    write('ZREM', at .. 'distinct', exact(score))
  end
end

-- index moves members, in the order of their arrival, from their old scores to their new.
local function index(at, members, old, new)
  local sequence = firstWins and write('INCRBY', prefix .. 'sequence', #members) - #members
  for i, member in ipairs(members) do
    local score = exact(new[member])
    unindex(at, member, old[member] or new[member])
    if firstWins then
      -- Equal scores are in byte order, which a highest-first board reads backwards.
      local arrival = string.format('%016d', ascending and sequence + i or 2 ^ 53 - sequence - i)
      write('ZADD', at .. 'order', score, arrival .. member)
      write('HSET', at .. 'arrivals', member, arrival)
    else
      write('ZADD', at .. 'distinct', score, score)
    end
  end
end

return {orderEntry, memberIn, unindex, index}
