-- What the scripts that read share. Both reply with a page: the microseconds
-- for which it holds or 0, its bytes of text, the date and id to go on from or
-- 0 twice, then the stories.
--
-- Settings  third, whether the caller caches

local caches = setting(3) ~= ''

-- holds says when time alone changes a page: a scheduled story comes due, or
-- the page's oldest date, if it has one, passes the greatest age, if that is set.
local function holds(scheduled, oldest, age)
  if not caches then
    return 0
  end
  local micros = oldest and age > 0 and oldest + age - clock() or 0
  if scheduled > 0 then
    local last = int(scheduled - 1)
    local due = call('ZREVRANGE', dates, last, last, 'WITHSCORES')[2] - clock()
    return micros > 0 and math.min(micros, due) or due
  end
  return micros
end

