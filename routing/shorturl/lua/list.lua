-- Reads the next links in the order of their codes.
--
-- Keys   codes, link:<code>
-- Call   the last code read, or ''
-- Reply  up to 100 links

return each(function(after)
  local links = {}
  for i, code in ipairs(call('ZRANGEBYLEX', codes, after == '' and '-' or '(' .. after, '+', 'LIMIT', 0, 100)) do
    links[i] = find(code)
  end
  return links
end)
