-- Idempotency keys: a string key that holds a deadline and a result.

-- recall returns what was remembered under key, or nil once its time is up.
local function recall(key)
  local stored = call('GET', key) or ''
  local deadline = string.match(stored, '^(%d+) ')
  if deadline and deadline + 0 > clock() then
    return string.sub(stored, #deadline + 2)
  end
end

local function remember(key, result, micros)
  call('SET', key, int(clock() + micros) .. ' ' .. result, 'PX', ttl(micros))
end
