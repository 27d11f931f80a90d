-- Removes a link and everything below it.
--
-- Keys   menus
-- Call   menu, quoted id
-- Reply  nothing

return each(function(name, id)
  local menu = open(name)
  local first, last = mustLocate(menu, id)
  menu = splice(menu, first, last, '')
  if mayHaveChildren(menu, id) then
    menu = string.gsub(menu, '\n([^\t]*)[^\n]*', family(menu, id))
  end
  save(name, menu)
end)
