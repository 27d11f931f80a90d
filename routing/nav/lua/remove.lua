-- Removes a link and everything below it.
--
-- Keys   menus
-- Call   menu, quoted id
-- Reply  nothing
local batch = import 'batch'
local open, save, mustLocate, splice, withoutChildren = import 'menu'

return batch(function(name, id)
  local menu = open(name)
  local first, last = mustLocate(menu, id)
  save(name, withoutChildren(splice(menu, first, last, ''), id))
end)
