-- Removes a story from every key.
--
-- Keys   dates, the hashes
-- Call   id
-- Reply  1, or nil if the call must be made again

return each(function(id)
  local position = call('ZREVRANK', dates, padded(id))
  if not position or position >= kept() then
    missing(id)
  elseif mayVacate() then
    remove({padded(id)})
    return 1
  end
end)
