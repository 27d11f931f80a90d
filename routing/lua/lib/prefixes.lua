-- Looks up a path that has no record of its own.
local read = import 'redis'
local spend = import 'batch'
local pathsKey, prefixesKey, redirectOf, isPrefix, destination = import 'table'

-- maxDepth is the most segments in a prefix, as in route.go.
local maxDepth, maxHops = 16, 16

-- longestPrefix returns the record that covers path, and the rest of the path.
local function longestPrefix(path)
  local above, slash = {'/'}, string.find(path, '/', 2, true)
  while slash and #above <= maxDepth do
    above[#above + 1] = string.sub(path, 1, slash - 1)
    slash = string.find(path, '/', slash + 1, true)
  end
  local members = read('SMISMEMBER', prefixesKey, unpack(above))
  spend(3 + #above, #path * #above)
  for i = #above, 1, -1 do
    if members[i] == 1 then
      local record = read('HGET', pathsKey, above[i])
      spend(5, #record)
      local _, id = redirectOf(record)
      -- A redirect covers the paths below it only while its target does.
      if not id or isPrefix(destination(id)) then
        return record, i == 1 and path or string.sub(path, #above[i] + 1)
      end
    end
  end
end

-- follow answers for a prefix that redirects. The rest of the path may meet another
-- redirect below the target, which takes at least a segment off it, so this cannot loop.
local function follow(status, target, rest)
  for _ = 1, maxHops do
    local path = target == '/' and rest or target .. rest
    local record, left = read('HGET', pathsKey, path), ''
    spend(6, #path + #(record or ''))
    if not record then
      record, left = longestPrefix(path)
    end
    local nextStatus, id = redirectOf(record)
    if not id then
      break
    end
    local isTemporary = nextStatus == '302' or nextStatus == '303' or nextStatus == '307'
    status, target, rest = isTemporary and nextStatus or status, destination(id), left
    if rest == '' then
      break
    end
  end
  return {'', status, target, rest}
end

local hasPrefixes

-- inherited returns the reply of lookup.lua.
local function inherited(path)
  if hasPrefixes == nil then
    hasPrefixes = read('EXISTS', prefixesKey) == 1
  end
  if hasPrefixes then
    local record, rest = longestPrefix(path)
    local status, id = redirectOf(record)
    return id and follow(status, destination(id), rest) or record and {record, rest}
  end
end

return {inherited}
