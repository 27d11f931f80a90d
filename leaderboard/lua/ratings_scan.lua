-- Reads a page of the items, or of one item's voters.
--
-- Call   'sums' or 'ratings:<item>', cursor or ''
-- Reply  the next cursor or '', fields and values

return each(function(hash, cursor)
  checkScale()
  local page = call('HSCAN', prefix .. hash, cursor == '' and '0' or cursor, 'COUNT', '200')
  spend(#page[2])
  return {page[1] == '0' and '' or page[1], page[2]}
end)
