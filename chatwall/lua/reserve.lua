-- Keeps new posts above an id.
--
-- Keys   ids
-- Call   id
-- Reply  nothing

return each(raiseIDs)
