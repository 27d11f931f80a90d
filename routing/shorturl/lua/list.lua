-- Reads the next links in the order of their codes.
--
-- Keys   codes, link:<code>
-- Call   the last code read, or ''
-- Reply  some links, one after another, or none after the last

return each(function(after)
  local links, n = {}, 0
  for _, code in ipairs(call('ZRANGEBYLEX', codes, after == '' and '-' or '(' .. after, '+', 'LIMIT', '0', '500')) do
    local link = find(code)
    for i = 1, #link do
      links[n + i] = link[i]
    end
    n = n + #link
    if budget <= 0 then
      break
    end
  end
  return links
end)
