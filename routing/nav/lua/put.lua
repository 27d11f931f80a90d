-- Adds a link at the end of a menu's list, or replaces it where it is.
--
-- Keys   menus
-- Call   menu, the link's packed fields
-- Reply  nothing

return each(function(name, packed)
  local link = split(packed)
  local fields, places = open(name)
  checkParent(fields, places, link[1], link[1 + PARENT])
  local at = places[link[1]] or #fields + 1
  if at > maxLinks * FIELDS then
    fail('INVALID', 'the menu has ' .. maxLinks .. ' links, which is the limit')
  end
  for i = 0, CONTENT do
    fields[at + i] = link[1 + i]
  end
  save(name, pack(fields))
end)
