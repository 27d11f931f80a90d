-- Removes a story from every key.
--
-- Keys   dates, the hashes
-- Call   id
-- Reply  nothing

return each(function(id)
  local story = mustFind(id)
  -- First, or a story that MaxStories hides would move up into the free place.
  trim()
  remove({story[1]})
end)
