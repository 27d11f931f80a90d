-- Checks a link and counts a visit in one step, which makes the cap exact.
--
-- Keys   link:<code>, days:<code>
-- Call   the keys of the link and its days, today's date, start and end
-- Reply  the URL, or '' if the link has ended
local write = import 'redis'
local batch = import 'batch'
local adopt = import 'settings'
local find, checkToday = import 'link'

return batch(function(linkKey, daysKey, date, from, to)
  local ended, url = find(linkKey)
  if ended then
    return ''
  end
  checkToday(from, to)
  write('HINCRBY', daysKey, date, '1')
  write('HINCRBY', linkKey, 'visits', '1')
  adopt()
  return url
end)
