-- Changes some fields of a link that exists.
--
-- Keys   link:<code>
-- Call   code, packed field names and values
-- Reply  the link

return each(function(code, changes)
  find(code)
  variadic('HSET', prefix .. 'link:' .. code, split(changes))
  return find(code)
end)
