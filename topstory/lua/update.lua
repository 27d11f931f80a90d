-- Changes some fields of a story, and leaves the others.
--
-- Keys   dates, the hashes
-- Call   id, date, headline, URL, description, metadata. Each field is '' to
--        leave it, or '=' and its new value.
-- Reply  id, date, headline, URL, description, details; or nil if the call must
--        be made again

return each(function(id, ...)
  local story, changed = find(padded(id)) or missing(id), false
  local date, detail = story[2], story[6]
  story[6] = split(story[6])[2] or ''
  for i, field in ipairs({...}) do
    if field ~= '' and string.sub(field, 2) ~= story[1 + i] then
      story[1 + i] = string.sub(field, 2)
      changed = true
    end
  end
  if not changed then
    story[6] = detail
    return story
  end
  checkDate(story[2], story[1])
  if date + 0 <= clock() and story[2] + 0 > clock() and not mayVacate() then
    return nil
  end
  story[6] = pack({int(clock()), story[6]})
  store(story)
  trim()
  return story
end)
