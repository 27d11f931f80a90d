-- Adds a story under its own id, unless that is taken.
--
-- Keys   last-id, dates, the hashes
-- Call   id, date, headline, URL, description, details
-- Reply  'added', 'same', or the reason for a conflict

return each(function(id, ...)
  local story = {padded(id), ...}
  local stored = find(story[1])
  if stored then
    for i = 2, #story do
      if story[i] ~= stored[i] then
        return 'id ' .. id .. ' holds a different story'
      end
    end
    return 'same'
  end
  -- Also for a story that is left out: its id still means that story elsewhere.
  raiseIDs(lastID, id)
  local reason = tooOld(story[2], story[1])
  if reason then
    return reason
  elseif call('ZSCORE', dates, story[1]) then
    return 'id ' .. id .. ' holds a story that retention has yet to remove'
  end
  store(story)
  trim()
  return 'added'
end)
