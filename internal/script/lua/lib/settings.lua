-- The options on which all processes must agree are stored in a hash. Data that
-- has none adopts those of the first process that writes.
local prefix, read, write, fail = import 'redis'

local settings = prefix .. 'settings'

-- The names and values of the options that agree did not find.
local toAdopt

-- agree fails if another value is stored for an option. Call it once for a batch.
local function agree(option, value)
  local stored = read('HGET', settings, option)
  if stored == value then
    return
  elseif not stored then
    toAdopt = toAdopt or {}
    table.insert(toAdopt, option)
    table.insert(toAdopt, value)
    return
  end
  -- A value that ends in parentheses is compared by them alone. The rest names it.
  local essence = string.match(stored, '%(.*%)$')
  if not essence or essence ~= string.match(value, '%(.*%)$') then
    fail('CONFLICT', 'the stored ' .. option .. ' is ' .. stored .. ', and this process has ' .. value)
  end
end

-- adopt stores the options that agree did not find. Call it after a write.
local function adopt()
  if toAdopt then
    write('HSET', settings, unpack(toAdopt))
    toAdopt = nil
  end
end

return {settings, agree, adopt}
