-- Reads one story.
--
-- Keys   dates, the hashes
-- Call   id, whether it may be scheduled
-- Reply  a page of one story or none

return each(function(id, editor)
  local scheduled = caches and newerThan(int(clock()))
  local story = find(padded(id))
  if not story or (editor == '' and story[2] + 0 > clock()) then
    return {holds(scheduled), 0, 0, 0}
  end
  local bytes = #story[3] + #story[4] + #story[5] + #story[6]
  return {holds(scheduled, story[2], maxAge), bytes, 0, 0, unpack(story)}
end)
