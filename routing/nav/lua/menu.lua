-- What the edits of a menu share. A menu is a packed list with four fields for
-- each link: id, parent, weight, and content that only Go reads.

local menus = prefix .. 'menus'
local PARENT, WEIGHT, CONTENT, FIELDS = 1, 2, 3, 4
local maxLinks, maxBytes = setting(1) + 0, setting(2) + 0

-- open returns a menu's fields, and where each id is among them.
local function open(name)
  local packed = call('HGET', menus, name) or ''
  local fields, places = split(packed), {}
  spend(10 + 2 * #fields, #packed)
  for at = 1, #fields, FIELDS do
    places[fields[at]] = at
  end
  return fields, places
end

local function placeOf(places, id)
  return places[id] or fail('NOTFOUND', 'the menu has no link with this id')
end

-- checkParent refuses a parent that is missing, or is id or below it.
local function checkParent(fields, places, id, parent)
  for _ = 0, maxLinks do
    if parent == '' then
      return
    elseif parent == id then
      break
    elseif not places[parent] then
      fail('NOTFOUND', 'the parent is not in the menu')
    end
    parent = fields[places[parent] + PARENT]
  end
  fail('CONFLICT', 'the parent would make a cycle')
end

local function save(name, packed)
  if #packed > maxBytes then
    fail('INVALID', 'the menu would be ' .. #packed .. ' bytes; the limit is ' .. maxBytes)
  elseif packed == '' then
    call('HDEL', menus, name)
  else
    call('HSET', menus, name, packed)
  end
end

