-- Reads the values of many keys, as far as the budget goes, and takes no turns.
--
-- Call   packed keys
-- Reply  for each of the first keys, its whole entry if that is a good value, or ''
local attempt = import 'redis'
local batch, spend = import 'batch'
local split = import 'packed'
local readEntry = import 'entry'

local function hit(key)
  local entry, kind, live = readEntry(key)
  return kind == 'v' and live and entry
end

return batch(function(keys)
  local entries = {}
  for i, key in ipairs(split(keys)) do
    local ok, entry = attempt(hit, key)
    entries[i] = ok and entry or ''
    if not spend(0) then
      break
    end
  end
  return entries
end)
