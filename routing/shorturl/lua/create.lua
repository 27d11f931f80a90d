-- Stores a link under a free code, once for each idempotency key.
--
-- Keys   link:<code>, codes, idempotency:<key>
-- Call   code, URL, expiry or '', cap, idempotency key or ''
-- Reply  the link

local day = 24 * 3600 * 1000000

return each(function(code, url, expires, cap, key)
  local receipt = key ~= '' and prefix .. 'idempotency:' .. key
  local earlier = receipt and recall(receipt)
  if earlier then
    local first = split(earlier)
    local link = find(first[1])
    if link[3] ~= first[2] then
      fail('NOTFOUND', 'the link of this IdempotencyKey is deleted')
    end
    return link
  end
  if expires ~= '' and expires + 0 <= clock() then
    fail('INVALID', 'Expires is in the past')
  end
  local link, created = prefix .. 'link:' .. code, int(clock())
  if call('EXISTS', link) == 1 then
    fail('CONFLICT', 'the code is taken')
  end
  call('HSET', link, 'url', url, 'created', created, 'expires', expires, 'cap', cap, 'visits', '0')
  call('ZADD', codes, 0, code)
  if receipt then
    remember(receipt, pack({code, created}), day)
  end
  return find(code)
end)
