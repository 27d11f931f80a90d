-- The store's keys, which Store.Schema describes. Walls, authors and users arrive escaped.
local prefix = import 'redis'

local idsKey = prefix .. 'ids'
local postsKey = prefix .. 'posts'
local largeKey = prefix .. 'large'
local wallsKey = prefix .. 'walls'
local changesKey = prefix .. 'changes'
local trimmedKey = prefix .. 'trimmed'
local allViewersKey = prefix .. 'viewers'
local allVisitsKey = prefix .. 'visits'
local presenceKey = prefix .. 'comings'

-- Each of these is followed by the name of its wall, author or user, or by a random value.
local wallPrefix = prefix .. 'wall:'
local logPrefix = prefix .. 'log:'
local authorPrefix = prefix .. 'author:'
local trashPrefix = prefix .. 'trash:'
local viewersPrefix = prefix .. 'viewers:'
local profilesPrefix = prefix .. 'profiles:'
local visitsPrefix = prefix .. 'visits:'

local function sessionsKey(wall, user)
  return prefix .. 'tabs:' .. wall .. ':' .. user
end

return {idsKey, postsKey, largeKey, wallsKey, changesKey, trimmedKey, allViewersKey, allVisitsKey, presenceKey,
  wallPrefix, logPrefix, authorPrefix, trashPrefix, viewersPrefix, profilesPrefix, visitsPrefix, sessionsKey}
