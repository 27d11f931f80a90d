-- What a worker should hear of, though its call goes on.
local readKeyless, attempt = import 'redis'

local problem = ''

local function report(text)
  problem = text
end

-- takeProblem returns the last problem, or '', and forgets it.
local function takeProblem()
  local taken = problem
  problem = ''
  return taken
end

-- tolerate runs a step that one tenant's bad key must not turn into a failure of
-- the whole script. It returns false if the step fails, else its result or true.
local function tolerate(step, ...)
  local ok, result = attempt(step, ...)
  if not ok then
    report(result)
    return false
  end
  return result == nil or result
end

-- evictionRisk returns the server's eviction policy if it can drop jobs, which
-- have no TTL. It returns nil if it cannot, or if the server does not say.
local function evictionRisk()
  local ok, info = attempt(readKeyless, 'INFO', 'memory')
  if ok and type(info) == 'string' and not string.match(info, '\nmaxmemory:0\r') then
    return string.match(info, '\nmaxmemory_policy:(allkeys%S*)')
  end
end

return {report, takeProblem, tolerate, evictionRisk}
