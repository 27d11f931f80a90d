-- Gives a link another parent and weight, unless that makes a cycle.
--
-- Keys   menus
-- Call   menu, quoted id, quoted parent, the link's new text up to its weight
-- Reply  nothing
local batch = import 'batch'
local open, save, mustLocate, endOfPosition, splice, checkParent = import 'menu'

return batch(function(name, id, parent, position)
  local menu = open(name)
  local first = mustLocate(menu, id)
  checkParent(menu, id, parent)
  save(name, splice(menu, first, endOfPosition(menu, first), position))
end)
