-- Stores a whole menu, which Go has checked.
--
-- Keys   menus
-- Call   menu, its links or '' to delete it
-- Reply  nothing
local batch, spend = import 'batch'
local save = import 'menu'

return batch(function(name, menu)
  spend(5, #menu)
  save(name, menu)
end)
