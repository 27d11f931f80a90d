-- Reads a link. It takes a script, as Redis's clock says whether the link has ended.
--
-- Keys   link:<code>
-- Call   code
-- Reply  the link
local batch = import 'batch'
local describe = import 'link'

return batch(describe)
