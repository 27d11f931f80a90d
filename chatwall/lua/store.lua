-- What every script knows about the stored data. Walls and authors arrive escaped.
--
-- A post is on a wall exactly when its id is in that wall's sorted set. Its
-- record is packed: id, created, version, edited, wall, author, metadata, body.
--
-- Every change to a wall must add to its log, or delete it: watchers and Recent
-- take the same position to mean the same posts.
--
-- A log is a list. Its entries are numbered from 1, and the hash `trimmed` says
-- how many are gone from its start. Each entry holds a random value, so a
-- position, which is a number and that entry, names one event in one history.
--
-- Settings  the least number of events that a wall's log keeps,
--           how long an idempotency key lasts,
--           the most posts on a wall, or 0

local posts = prefix .. 'posts'
local large = prefix .. 'large'
local trimmed = prefix .. 'trimmed'
local wallPrefix = prefix .. 'wall:'
local logPrefix = prefix .. 'log:'

-- The store's own log says which walls each batch changed. Its field in
-- `trimmed` is one that no escaped wall can be.
local changes = prefix .. 'changes'
local changesField = ':'

