-- Adds a story under its own id, unless that is taken.
--
-- Keys   last-id, dates, the hashes
-- Call   id, date, headline, URL, description, details
-- Reply  'added', 'same', or the reason for a conflict
local read = import 'redis'
local batch = import 'batch'
local raiseIDs = import 'ids'
local lastIDKey, datesKey, unpadded, readTexts, saveStory = import 'story'
local dateOf, whyTooOld, trim = import 'feed'

return batch(function(id, date, headline, url, description, details)
  local storedDate = dateOf(id)
  if storedDate then
    local storedHeadline, storedURL, storedDescription, storedDetails = readTexts(id)
    local isSame = date == storedDate and headline == storedHeadline and url == storedURL
      and description == storedDescription and details == storedDetails
    return isSame and 'same' or 'id ' .. unpadded(id) .. ' holds a different story'
  end
  -- Also for a story that is left out: its id still means that story elsewhere.
  raiseIDs(lastIDKey, unpadded(id))
  local reason = whyTooOld(date, id)
  if reason then
    return reason
  elseif read('ZSCORE', datesKey, id) then
    return 'id ' .. unpadded(id) .. ' holds a story that retention has yet to remove'
  end
  saveStory(id, date, headline, url, description, details)
  trim()
  return 'added'
end)
