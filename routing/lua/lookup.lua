-- Looks up paths, many with one command. Only a path with no record of its own
-- pays for the search of prefixes.
--
-- Keys   paths, prefixes, destinations
-- Call   path
-- Reply  '' for a miss, or a record: a route's handler, parameters and prefix
--        flag, or a redirect's '', status, target and ''. Below a prefix, the
--        rest of the path follows.

-- Few enough that the largest records cannot stall Redis.
local stride = 32
local maxHops = 16
local temporary = {['302'] = true, ['303'] = true, ['307'] = true}
local anyPrefixes

-- longestPrefix returns the record that covers path, and the rest of the path.
local function longestPrefix(path)
  local above, at = {'/'}, string.find(path, '/', 2, true)
  while at and #above <= maxDepth do
    above[#above + 1] = string.sub(path, 1, at - 1)
    at = string.find(path, '/', at + 1, true)
  end
  local members = call('SMISMEMBER', prefixes, unpack(above))
  spend(3 + #above, #path * #above)
  for i = #above, 1, -1 do
    if members[i] == 1 then
      local record = call('HGET', paths, above[i])
      spend(5, #record)
      local _, id = redirectOf(record)
      -- A redirect covers the paths below it only while its target does.
      if not id or isPrefix(destination(id)) then
        return record, i == 1 and path or string.sub(path, #above[i] + 1)
      end
    end
  end
end

-- follow answers for a redirect. The rest of the path may meet another redirect
-- below the target, which takes at least a segment off it, so this cannot loop.
local function follow(status, id, rest)
  local target = destination(id)
  spend(3, #target)
  for _ = 1, rest == '' and 0 or maxHops do
    local path = target == '/' and rest or target .. rest
    local record, left = call('HGET', paths, path), ''
    spend(3, #(record or ''))
    if not record then
      record, left = longestPrefix(path)
    end
    local nextStatus, nextID = redirectOf(record)
    if not nextID then
      break
    end
    status = temporary[nextStatus] and nextStatus or status
    target, rest = destination(nextID), left
    if rest == '' then
      break
    end
  end
  return pack({'', status, target, '', rest})
end

local function inherited(path)
  anyPrefixes = anyPrefixes or call('EXISTS', prefixes)
  if anyPrefixes == 0 then
    return ''
  end
  local record, rest = longestPrefix(path)
  local status, id = redirectOf(record)
  if status then
    return follow(status, id, rest)
  end
  return record and record .. pack({rest}) or ''
end

return together(function()
  checkCase()
  local served = 0
  repeat
    local last = math.min(served + stride, count)
    local records = call('HMGET', paths, unpack(ARGV, base + served + 1, base + last))
    local bytes = 0
    for i = 1, last - served do
      local record = records[i]
      local status, id = redirectOf(record)
      local ok = true
      served = served + 1
      if status then
        ok, record = pcall(follow, status, id, '')
      elseif not record then
        ok, record = pcall(inherited, ARGV[base + served])
      end
      if not ok then
        reject(served, record)
        record = ''
      end
      bytes = bytes + #record
      reply[2 + served] = record
      if budget <= 0 then
        break
      end
    end
  until served == count or not spend(stride, bytes)
  return served
end)
