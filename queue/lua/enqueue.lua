-- Stores jobs, with one write for all records and one for each lane.
--
-- Call   id, terms, body
-- Reply  the id of the job that this one duplicates, or nil

return together(function()
  checkPlace()
  local outcomes = admit(count, function(i)
    local at = base + 3 * i
    return ARGV[at - 2], ARGV[at - 1], ARGV[at]
  end)
  for i = 1, count do
    local outcome = outcomes[i]
    if outcome and type(outcome) == 'table' then
      reject(i, outcome[1])
      outcome = false
    end
    reply[2 + i] = outcome
  end
  return count
end)
