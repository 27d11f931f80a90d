-- Removes some of the stories that retention hides.
--
-- Keys   dates, the hashes
-- Call   an unused argument
-- Reply  how many

return each(trim)
