-- Keeps new posts above an id.
--
-- Keys   ids
-- Call   id
-- Reply  nothing

return each(function(id)
  raiseIDs(prefix .. 'ids', id)
end)
