-- Removes a link and everything below it.
--
-- Keys   menus
-- Call   menu, id
-- Reply  nothing

return each(function(name, id)
  local fields, places = open(name)
  placeOf(places, id)

  local children = {}
  for at = 1, #fields, FIELDS do
    local parent = fields[at + PARENT]
    children[parent] = children[parent] or {}
    table.insert(children[parent], fields[at])
  end

  local pending = {id}
  while #pending > 0 do
    local link = table.remove(pending)
    places[link] = nil
    for _, child in ipairs(children[link] or {}) do
      table.insert(pending, child)
    end
  end

  local kept = {}
  for at = 1, #fields, FIELDS do
    if places[fields[at]] then
      for i = 0, CONTENT do
        kept[#kept + 1] = fields[at + i]
      end
    end
  end
  save(name, pack(kept))
end)
