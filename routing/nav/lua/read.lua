-- Reads several menus at one instant.
--
-- Keys   menus
-- Call   packed names
-- Reply  for each name, the menu's links or ''

return each(function(names)
  local found = variadic('HMGET', prefix .. 'menus', split(names))
  for i = 1, #found do
    found[i] = found[i] or ''
    spend(2, #found[i])
  end
  return found
end)
