-- evictionRisk returns the server's eviction policy if it can drop jobs, which
-- have no TTL. It returns nil if it cannot, or if the server does not say.
local function evictionRisk()
  local info = redis.pcall('INFO', 'memory')
  return type(info) == 'string' and not match(info, '\nmaxmemory:0\r') and match(info, '\nmaxmemory_policy:(allkeys%S*)') or nil
end

