-- Removes a story from every key.
--
-- Keys   dates, the hashes
-- Call   id
-- Reply  1, or nil if the call must be made again
local batch = import 'batch'
local removeStories = import 'story'
local dateOf, notFound, mayVacate = import 'feed'

return batch(function(id)
  if not dateOf(id) then
    notFound(id)
  elseif mayVacate() then
    removeStories({id})
    return 1
  end
end)
