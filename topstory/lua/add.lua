-- Adds a story, once for each idempotency key.
--
-- Keys   last-id, dates, the hashes, idempotency:<key>
-- Call   headline, URL, description, details, date or '' for now, the idempotency key's key or ''
-- Reply  the id; or for a repeat, the first story: id, date, headline, URL, description, details
local write, fail = import 'redis'
local clock, int = import 'clock'
local batch = import 'batch'
local pack, split = import 'packed'
local recall, remember = import 'idempotency'
local lastIDKey, padded, readTexts, saveStory = import 'story'
local dateOf, checkDate, trim = import 'feed'

local day = 86400e6
local aboveAllIDs = '9999999999999999999'

return batch(function(headline, url, description, details, date, receiptKey)
  local receipt = receiptKey ~= '' and recall(receiptKey)
  if receipt then
    local id = split(receipt)[1]
    return {id, dateOf(id) or fail('NOTFOUND', 'the story of this IdempotencyKey is deleted'), readTexts(id)}
  end
  if date == '' then
    date = int(clock())
  else
    checkDate(date, aboveAllIDs)
  end
  local number = write('INCR', lastIDKey)
  local id = padded(int(number))
  saveStory(id, date, headline, url, description, details)
  if receiptKey ~= '' then
    remember(receiptKey, pack({id, date}), day)
  end
  trim()
  return number
end)
