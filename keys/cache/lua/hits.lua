-- Reads the values of many keys, as far as the budget goes, and takes no turns.
--
-- Call   packed keys
-- Reply  for each of the first keys, its whole entry if that is a good value, or ''

return each(function(keys)
  local entries = {}
  for i, key in ipairs(split(keys)) do
    local entry = redis.pcall('GET', prefix .. key)
    local deadline = type(entry) == 'string' and string.match(entry, '^v(%d+)%S* ')
    entries[i] = deadline and deadline + 0 > clock() and entry or ''
    if not spend(2, #entries[i]) then
      break
    end
  end
  return entries
end)
