-- Checks a link and counts a visit in one step, which makes the cap exact.
--
-- Keys   link:<code>, days:<code>
-- Call   code, today's date, start and end
-- Reply  the URL, or '' if the link has ended

return each(function(code, date, from, to)
  local link = find(code)
  local url, ended = link[2], link[7]
  if ended == '1' then
    return ''
  end
  checkToday(from, to)
  call('HINCRBY', prefix .. 'days:' .. code, date, 1)
  call('HINCRBY', prefix .. 'link:' .. code, 'visits', 1)
  adopt()
  return url
end)
