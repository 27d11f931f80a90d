-- Stores a whole menu, which Go has checked.
--
-- Keys   menus
-- Call   menu, its packed fields or '' to delete it
-- Reply  nothing

return each(function(name, packed)
  spend(5, #packed)
  save(name, packed)
end)
