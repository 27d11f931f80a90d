-- Adds a link at the end of a menu's list, or replaces it where it is.
--
-- Keys   menus
-- Call   menu, the link, its quoted id and parent
-- Reply  nothing
local fail = import 'redis'
local batch = import 'batch'
local maxLinks, open, save, locate, splice, links, checkParent = import 'menu'

local function isFull(menu)
  local count, leastLinkBytes = 0, 10
  if #menu >= leastLinkBytes * maxLinks then
    for _ in links(menu) do
      count = count + 1
    end
  end
  return count >= maxLinks + 0
end

return batch(function(name, link, id, parent)
  local menu = open(name)
  checkParent(menu, id, parent)
  local first, last = locate(menu, id)
  if not first and isFull(menu) then
    fail('INVALID', 'the menu has ' .. maxLinks .. ' links, which is the limit')
  end
  save(name, first and splice(menu, first, last, link) or menu .. link)
end)
