-- Gives a link another parent and weight, unless that makes a cycle.
--
-- Keys   menus
-- Call   menu, id, parent or '', weight
-- Reply  nothing

return each(function(name, id, parent, weight)
  local fields, places = open(name)
  local at = placeOf(places, id)
  checkParent(fields, places, id, parent)
  fields[at + PARENT] = parent
  fields[at + WEIGHT] = weight
  save(name, pack(fields))
end)
