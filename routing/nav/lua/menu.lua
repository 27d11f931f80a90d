-- What the edits of a menu share. Each link is a newline and then, between tabs,
-- its id, parent, weight, URL and title. Text is quoted, so it has neither of
-- those bytes, and a plain search finds a link without reading the others.

local menus = prefix .. 'menus'
local maxLinks, maxBytes = setting(1) + 0, setting(2) + 0
local top = '""'

local function open(name)
  local menu = call('HGET', menus, name) or ''
  if menu ~= '' and string.sub(menu, 1, 2) ~= '\n"' then
    error('corrupt record', 0)
  end
  spend(5, 2 * #menu)
  return menu
end

-- locate returns where a link starts and ends, or nothing.
local function locate(menu, id)
  local first = string.find(menu, '\n' .. id .. '\t', 1, true)
  if first then
    return first, (string.find(menu, '\n', first + 1, true) or #menu + 1) - 1
  end
end

local function mustLocate(menu, id)
  local first, last = locate(menu, id)
  return first or fail('NOTFOUND', 'the menu has no link with this id'), last
end

local function splice(menu, first, last, link)
  return string.sub(menu, 1, first - 1) .. link .. string.sub(menu, last + 1)
end

local function mayHaveChildren(menu, id)
  return string.find(menu, '\t' .. id .. '\t', 1, true)
end

-- links iterates over the id and parent of every link.
local function links(menu)
  spend(#menu / 20)
  return string.gmatch(menu, '\n([^\t]*)\t([^\t]*)[^\n]*')
end

-- family returns a table that has '' for id and each link below it.
local function family(menu, id)
  local children, found, pending = {}, {}, {id}
  for child, parent in links(menu) do
    children[parent] = children[parent] or {}
    table.insert(children[parent], child)
  end
  while pending[1] do
    local link = table.remove(pending)
    for _, child in ipairs(not found[link] and children[link] or {}) do
      table.insert(pending, child)
    end
    found[link] = ''
  end
  return found
end

-- checkParent refuses a parent that is missing, or is id or below it.
local function checkParent(menu, id, parent)
  if parent == top or string.find(menu, '\n' .. id .. '\t' .. parent .. '\t', 1, true) then
    return
  elseif parent == id or mayHaveChildren(menu, id) and family(menu, id)[parent] then
    fail('CONFLICT', 'the parent would make a cycle')
  elseif not locate(menu, parent) then
    fail('NOTFOUND', 'the parent is not in the menu')
  end
end

local function save(name, menu)
  if #menu > maxBytes then
    fail('INVALID', 'the menu would be ' .. #menu .. ' bytes; the limit is ' .. maxBytes)
  elseif menu == '' then
    call('HDEL', menus, name)
  else
    call('HSET', menus, name, menu)
  end
end

