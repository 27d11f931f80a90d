-- What the scripts that write share.

local index = prefix .. 'index'
local arrivals = prefix .. 'arrivals'
local sources = prefix .. 'sources'

-- release clears up after the record that path used to have. A destination
-- goes with the last redirect to it.
local function release(path, record)
  local _, id = redirectOf(record)
  if not id then
    return
  end
  call('ZREM', sources, id .. path)
  -- Every path starts with '/', and '0' is the next byte.
  if call('ZLEXCOUNT', sources, '[' .. id .. '/', '(' .. id .. '0') == 0 then
    local destination = call('HGET', destinations, id)
    if destination then
      call('HDEL', arrivals, destination)
      call('HDEL', destinations, id)
    end
  end
end

