-- Adds a link at the end of a menu's list, or replaces it where it is.
--
-- Keys   menus
-- Call   menu, the link, its quoted id and parent
-- Reply  nothing

local function isFull(menu)
  local n = 0
  -- No link is under 10 bytes.
  if #menu >= 10 * maxLinks then
    for _ in links(menu) do
      n = n + 1
    end
  end
  return n >= maxLinks
end

return each(function(name, link, id, parent)
  local menu = open(name)
  checkParent(menu, id, parent)
  local first, last = locate(menu, id)
  if not first and isFull(menu) then
    fail('INVALID', 'the menu has ' .. maxLinks .. ' links, which is the limit')
  end
  save(name, first and splice(menu, first, last, link) or menu .. link)
end)
