-- Idempotency keys: a string key that holds a deadline and a result.
local read, write = import 'redis'
local clock, int, ttl = import 'clock'

-- recall returns what was remembered under key, or nil once its time is up.
local function recall(key)
  local stored = read('GET', key) or ''
  local deadline = string.match(stored, '^(%d+) ')
  if deadline and deadline + 0 > clock() then
    return string.sub(stored, #deadline + 2)
  end
end

local function remember(key, result, micros)
  write('SET', key, int(clock() + micros) .. ' ' .. result, 'PX', ttl(micros))
end

return {recall, remember}
