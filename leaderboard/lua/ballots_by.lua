-- Reads one voter's votes or ratings.
--
-- Call   'votes:' or 'ratings:', voter, escaped ids between spaces
-- Reply  for each id, what is stored or nil

return each(function(kind, voter, ids)
  checkRules()
  local hashes, found, n = prefix .. kind, {}, 0
  for id in string.gmatch(ids, '[^ ]+') do
    n = n + 1
    found[n] = call('HGET', hashes .. id, voter)
  end
  spend(2 * n, #ids)
  return found
end)
