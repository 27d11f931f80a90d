-- Reads a link, ended or not.
--
-- Keys   link:<code>
-- Call   code
-- Reply  the link

return each(find)
