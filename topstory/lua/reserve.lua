-- Keeps new stories above an id.
--
-- Keys   last-id
-- Call   id
-- Reply  nothing

return each(function(id)
  raiseIDs(lastID, id)
end)
