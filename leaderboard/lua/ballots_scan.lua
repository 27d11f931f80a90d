-- Reads the votes or ratings of some ids, in order, until one has more than a
-- page of them or the script has done enough.
--
-- Call   'votes:' or 'ratings:', the first id's cursor, escaped ids between spaces
-- Reply  the cursor of the last id read; then for each id read, its number of
--        voters, and each voter and what is stored

return each(function(kind, cursor, ids)
  checkRules()
  local hashes, result, n = prefix .. kind, {'0'}, 1
  for id in string.gmatch(ids, '[^ ]+') do
    local page = call('HSCAN', hashes .. id, cursor, 'COUNT', '400')
    local found, bytes = page[2], #id
    cursor = page[1]
    result[n + 1] = #found / 2
    for i = 1, #found do
      result[n + 1 + i] = found[i]
      bytes = bytes + #found[i]
    end
    n = n + 1 + #found
    if not spend(2 + #found / 2, bytes) or cursor ~= '0' then
      break
    end
  end
  result[1] = cursor
  return result
end)
