-- Starts a session, or extends one that has not ended.
--
-- Keys   all those of viewers.lua
-- Call   wall, user, token, how long it lasts, whether it is new, profile
-- Reply  nothing

local deadline, lasting

-- extend moves a member's deadline on, never back, and says whether it is new.
local function extend(key, member)
  local added = call('ZADD', key, 'GT', deadline, member)
  keepFor(key, lasting)
  return added == 1
end

return each(function(wall, user, token, lasts, new, profile)
  local tabs, profiles = prefix .. 'tabs:' .. wall .. ':' .. user, prefix .. 'profiles:' .. wall
  if new == '' and (call('ZSCORE', tabs, token) or 0) + 0 <= clock() then
    fail('NOTFOUND', 'the session has ended')
  end
  if lasts + 0 ~= lasting then
    deadline, lasting = int(clock() + lasts), lasts + 0
  end
  extend(tabs, token)
  -- A user whose sessions have all ended is off the lists, even before the sweep.
  local lapsed = new ~= '' and call('ZREMRANGEBYSCORE', tabs, '-inf', int(clock())) > 0 and call('ZCARD', tabs) == 1
  if lapsed then
    logComing('l', wall, user)
  end
  if new ~= '' then
    call('HSET', profiles, user, profile)
  end
  keepFor(profiles, lasting)
  extend(visits, wall .. ' ' .. user)
  extend(prefix .. 'visits:' .. user, wall)
  extend(everyone, user)
  if extend(prefix .. 'viewers:' .. wall, user) or lapsed then
    logComing('j', wall, user)
  end
  keepFor(comings, lasting)
  spend(10, #profile)
  sweep(2)
end)
