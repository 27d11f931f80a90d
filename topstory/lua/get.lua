-- Reads one story.
--
-- Keys   dates, the hashes
-- Call   id, whether it may be scheduled, whether the caller caches
-- Reply  a page of one story or none, as in page.lua
local clock = import 'clock'
local batch = import 'batch'
local readTexts = import 'story'
local countScheduled, dateOf, untilDue = import 'feed'

return batch(function(id, forEditor, caches)
  local due = caches ~= '' and untilDue(countScheduled()) or 0
  local date = dateOf(id)
  if not date or forEditor == '' and date + 0 > clock() then
    return {due, 0, false}
  end
  local headline, url, description, details = readTexts(id)
  return {due, #headline + #url + #description + #details, false, id, date, headline, url, description, details}
end)
