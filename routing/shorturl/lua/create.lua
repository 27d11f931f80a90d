-- Stores a link under a free code, once for each idempotency key. The receipt packs
-- the code and the time of creation, which tells the link from a later one with that code.
--
-- Keys   link:<code>, codes, idempotency:<key>
-- Call   code, the link's key, URL, expiry or '', cap, the receipt's key or ''
-- Reply  the link
local read, write, fail = import 'redis'
local clock, int = import 'clock'
local batch = import 'batch'
local recall, remember = import 'idempotency'
local pack, split = import 'packed'
local codesKey, describe = import 'link'

local day = 24 * 3600 * 1000000

local function linkOf(receipt)
  local code, created = unpack(split(receipt))
  local link = describe(code)
  local _, _, _, linkCreated = unpack(link)
  if linkCreated ~= created then
    fail('NOTFOUND', 'the link of this IdempotencyKey is deleted')
  end
  return link
end

return batch(function(code, linkKey, url, expires, cap, receiptKey)
  local receipt = receiptKey ~= '' and recall(receiptKey)
  if receipt then
    return linkOf(receipt)
  elseif expires ~= '' and expires + 0 <= clock() then
    fail('INVALID', 'Expires is in the past')
  elseif read('EXISTS', linkKey) == 1 then
    fail('CONFLICT', 'the code is taken')
  end
  local created = int(clock())
  write('HSET', linkKey, 'url', url, 'created', created, 'expires', expires, 'cap', cap, 'visits', '0')
  write('ZADD', codesKey, '0', code)
  if receiptKey ~= '' then
    remember(receiptKey, pack({code, created}), day)
  end
  return describe(code)
end)
