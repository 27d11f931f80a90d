-- Adds a story, once for each idempotency key.
--
-- Keys   last-id, dates, the hashes, idempotency:<key>
-- Call   headline, URL, description, details, date or '' for now, idempotency
--        key or ''
-- Reply  id, date, headline, URL, description, details; for a new story, '' in
--        place of the description, which the caller has, and then 1

return each(function(headline, url, description, detail, date, key)
  local receipt = key ~= '' and prefix .. 'idempotency:' .. key
  local earlier = receipt and recall(receipt)
  if earlier then
    local first = split(earlier)
    return find(first[1]) or fail('NOTFOUND', 'the story of this IdempotencyKey is deleted')
  end

  if date == '' then
    date = int(clock())
  else
    -- The new id is above all others.
    checkDate(date, string.rep('9', 19))
  end
  local story = {padded(int(call('INCR', lastID))), date, headline, url, description, detail}
  store(story)
  if receipt then
    remember(receipt, pack({story[1], date}), 86400 * 1000000)
  end
  trim()
  story[5], story[7] = '', 1
  return story
end)
