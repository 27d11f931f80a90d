-- Changes some fields of a story, and leaves the others.
--
-- Keys   dates, the hashes
-- Call   id, date, headline, URL, description, metadata. Each field is '' to
--        leave it, or '=' and its new value.
-- Reply  id, date, headline, URL, description, details; or nil if the call must be made again
local clock, int = import 'clock'
local batch = import 'batch'
local pack, split = import 'packed'
local readTexts, saveStory = import 'story'
local dateOf, notFound, checkDate, trim, mayVacate = import 'feed'

return batch(function(id, newDate, newHeadline, newURL, newDescription, newMeta)
  local changed = false
  local function apply(change, old)
    local new = change == '' and old or string.sub(change, 2)
    changed = changed or new ~= old
    return new
  end

  local oldDate = dateOf(id) or notFound(id)
  local headline, url, description, details = readTexts(id)
  -- The details are packed: the time of the last edit, and the metadata.
  local date, meta = apply(newDate, oldDate), apply(newMeta, split(details)[2] or '')
  headline, url, description = apply(newHeadline, headline), apply(newURL, url), apply(newDescription, description)
  if changed then
    checkDate(date, id)
    local unpublishes = oldDate + 0 <= clock() and date + 0 > clock()
    if unpublishes and not mayVacate() then
      return nil
    end
    details = pack({int(clock()), meta})
    saveStory(id, date, headline, url, description, details)
    trim()
  end
  return {id, date, headline, url, description, details}
end)
