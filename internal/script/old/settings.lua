-- The options on which all processes must agree are stored in a hash. Data that
-- has none adopts those of the first process that writes.

local settings = prefix .. 'settings'
local agreed, toAdopt = {}, {}

-- A value that ends in parentheses is compared by them alone. The rest names it.
local function essence(value)
  return string.match(value, '%(.*%)$') or value
end

-- agree fails the call if another value is stored for an option.
local function agree(option, value)
  if agreed[option] then
    return
  end
  local stored = call('HGET', settings, option)
  if not stored then
    table.insert(toAdopt, option)
    table.insert(toAdopt, value)
  elseif stored ~= value and essence(stored) ~= essence(value) then
    fail('CONFLICT', 'the stored ' .. option .. ' is ' .. stored .. ', and this process has ' .. value)
  end
  agreed[option] = true
end

-- adopt stores the options that agree found missing. Call it after a write.
local function adopt()
  if toAdopt[1] then
    call('HSET', settings, unpack(toAdopt))
    toAdopt = {}
  end
end

