-- A stored menu. Each link is a newline and then, between tabs, its id, parent,
-- weight, URL and title. Text is quoted, so it has neither of those bytes, and a
-- plain search finds a link without reading the others. link.go writes the links.
local prefix, read, write, fail, corrupt = import 'redis'
local options, spend = import 'batch'

local menusKey = prefix .. 'menus'
local maxLinks, maxBytes = options()
local topLevel = '""'

local function open(name)
  local menu = read('HGET', menusKey, name) or ''
  if menu ~= '' and string.sub(menu, 1, 2) ~= '\n"' then
    corrupt()
  end
  spend(5, 2 * #menu)
  return menu
end

local function save(name, menu)
  if #menu > maxBytes + 0 then
    fail('INVALID', 'the menu would be ' .. #menu .. ' bytes; the limit is ' .. maxBytes)
  elseif menu == '' then
    write('HDEL', menusKey, name)
  else
    write('HSET', menusKey, name, menu)
  end
end

-- locate returns where a link starts and ends, or nothing.
local function locate(menu, id)
  local first = string.find(menu, '\n' .. id .. '\t', 1, true)
  if first then
    local following = string.find(menu, '\n', first + 1, true)
    return first, following and following - 1 or #menu
  end
end

local function mustLocate(menu, id)
  local first, last = locate(menu, id)
  return first or fail('NOTFOUND', 'the menu has no link with this id'), last
end

-- endOfPosition returns where the id, parent and weight of the link at first end.
local function endOfPosition(menu, first)
  local _, last = string.find(menu, '^\n[^\t]*\t[^\t]*\t[^\t]*', first)
  return last or corrupt()
end

local function splice(menu, first, last, text)
  return string.sub(menu, 1, first - 1) .. text .. string.sub(menu, last + 1)
end

local function mayHaveChildren(menu, id)
  return string.find(menu, '\t' .. id .. '\t', 1, true)
end

-- links iterates over the id and parent of every link.
local function links(menu)
  spend(#menu / 20)
  return string.gmatch(menu, '\n([^\t]*)\t([^\t]*)[^\n]*')
end

-- subtree returns a table that has '' for id and each link below it.
local function subtree(menu, id)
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

-- withoutChildren returns the menu without the links below id.
local function withoutChildren(menu, id)
  return mayHaveChildren(menu, id) and string.gsub(menu, '\n([^\t]*)[^\n]*', subtree(menu, id)) or menu
end

-- checkParent refuses a parent that is missing, or is id or below it.
local function checkParent(menu, id, parent)
  if parent == topLevel or string.find(menu, '\n' .. id .. '\t' .. parent .. '\t', 1, true) then
    return
  elseif parent == id or mayHaveChildren(menu, id) and subtree(menu, id)[parent] then
    fail('CONFLICT', 'the parent would make a cycle')
  elseif not locate(menu, parent) then
    fail('NOTFOUND', 'the parent is not in the menu')
  end
end

return {maxLinks, open, save, locate, mustLocate, endOfPosition, splice, links, withoutChildren, checkParent}
