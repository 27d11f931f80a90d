-- Reads a page of all members. Members only move to later eras, so going
-- through the eras in order misses none.
--
-- Call   era, cursor or '' for the first page
-- Reply  the next era and cursor, or 0 and ''; the time; the inflation, members and stored scores

return each(function(held, cursor)
  present()
  held = held + 0
  if cursor == '' or held < era - 1 then
    held = older and era - 1 or era
    cursor = '0'
  end
  local page = call('ZSCAN', scoresOf(held), cursor, 'COUNT', '1000')
  local inflated = exact(inflation(held))
  spend(#page[2])
  if page[1] ~= '0' then
    return {held, page[1], now, inflated, page[2]}
  elseif held < era then
    return {held + 1, '0', now, inflated, page[2]}
  end
  return {0, '', now, inflated, page[2]}
end)
