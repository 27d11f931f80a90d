-- Adds a story, once for each idempotency key.
--
-- Keys   last-id, headlines, urls, descriptions, dates, idempotency:<key>
-- Call   headline, URL, description, date or '' for now, idempotency key or ''
-- Reply  id, date, headline, URL, description

local day = 86400 * 1000000

-- padded gives every id the same width. A sorted set orders equal dates by the
-- bytes of the id, which is then by its number.
local function padded(id)
  local digits = int(id)
  return string.rep('0', 19 - #digits) .. digits
end

return each(function(headline, url, description, date, key)
  spend(15, 2 * (#headline + #url + #description))
  local receipt = key ~= '' and prefix .. 'idempotency:' .. key
  local earlier = receipt and recall(receipt)
  if earlier then
    local first = split(earlier)
    local id = first[1]
    headline = call('HGET', headlines, id) or headline
    url = call('HGET', urls, id) or url
    description = call('HGET', descriptions, id) or description
    spend(0, #description)
    return {id, first[2], headline, url, description}
  end

  if date == '' then
    date = int(clock())
  end
  local id = padded(call('INCR', prefix .. 'last-id'))
  call('HSET', headlines, id, headline)
  call('HSET', urls, id, url)
  call('HSET', descriptions, id, description)
  call('ZADD', dates, date, id)
  if receipt then
    remember(receipt, pack({id, date}), day)
  end
  return {id, date, headline, url, description}
end)
