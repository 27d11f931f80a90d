-- Removes a story from every key.
--
-- Keys   dates, the hashes
-- Call   id
-- Reply  1, or nil if the call must be made again

return each(function(id)
  if not dateOf(padded(id)) then
    missing(id)
  elseif mayVacate() then
    remove({padded(id)})
    return 1
  end
end)
