-- Gives a link another parent and weight, unless that makes a cycle.
--
-- Keys   menus
-- Call   menu, quoted id, quoted parent, weight
-- Reply  nothing

return each(function(name, id, parent, weight)
  local menu = open(name)
  local first = mustLocate(menu, id)
  checkParent(menu, id, parent)
  local _, last = string.find(menu, '^\n[^\t]*\t[^\t]*\t[^\t]*', first)
  save(name, splice(menu, first, last or error('corrupt record', 0), '\n' .. id .. '\t' .. parent .. '\t' .. weight))
end)
