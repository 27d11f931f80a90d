-- Reads a page of viewers.
--
-- Keys   viewers:<wall> or viewers, visits:<user>, profiles:<wall>
-- Call   the first of those keys, wall or '' for all, cursor
-- Reply  the next cursor, then each user and profile
local read, variadic = import 'redis'
local clock = import 'clock'
local batch, spend = import 'batch'
local profilesPrefix, visitsPrefix = import 'keys'

local function lastWallOf(user)
  return read('ZRANGE', visitsPrefix .. user, '-1', '-1')[1] or ''
end

return batch(function(key, wall, cursor)
  local nextCursor, found = unpack(read('ZSCAN', key, cursor, 'COUNT', '150'))
  local now, usersByWall = clock(), {}
  for i = 1, #found, 2 do
    local user, deadline = found[i], found[i + 1] + 0
    if deadline > now then
      local on = wall ~= '' and wall or lastWallOf(user)
      local users = usersByWall[on] or {}
      users[#users + 1] = user
      usersByWall[on] = users
    end
  end
  local page, bytes = {nextCursor}, 0
  for on, users in pairs(usersByWall) do
    local profiles, n = variadic(read, 'HMGET', profilesPrefix .. on, users), #page
    for i = 1, #users do
      local user, profile = users[i], profiles[i] or ''
      page[n + 2 * i - 1], page[n + 2 * i] = user, profile
      bytes = bytes + #user + #profile
    end
  end
  spend(#found, bytes)
  return page
end)
