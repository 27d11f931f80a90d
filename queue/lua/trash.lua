-- Deletes jobs that have been set aside, as far as the budget goes. Both
-- functions return 'more' if some are left.

local trash = prefix .. 'trash'

local function sweep()
  repeat
    local entry = call('LINDEX', trash, '0')
    if not entry then
      return
    end
    local key, kind, name = match(entry, '^(trash:(%l+):%S+) (%S+)$')
    -- A key of the wrong type counts as empty, so that it holds up no other tenant's.
    local popped = key and redis.pcall(kind == 'ready' and 'LPOP' or 'ZPOPMIN', prefix .. key)
    local member = popped
    if type(popped) == 'table' then
      member = popped[1]
      if popped.err and not string.find(popped.err, 'WRONGTYPE') then
        error(popped.err, 0)
      end
    end
    if not member then
      call('LPOP', trash)
      if call('EXISTS', trash) == 0 then
        call('UNLINK', prefix .. 'clearing')
      end
    elseif kind == 'dead' then
      deleteDead(member, name)
    else
      discard(string.sub(member, 1, kind == 'ready' and idEnd or -2))
    end
  until not spend(4)
  return 'more'
end

local function expireDead()
  if setting(2) == '0' then
    return
  end
  local old = call('ZRANGEBYSCORE', prefix .. 'dead', '-inf', int(clock() - setting(2)), 'LIMIT', '0', '200')
  -- It has a budget of its own, so that it keeps up with a busy worker.
  local floor = budget - 2000
  for _, member in ipairs(old) do
    deleteDead(match(member, '^(%S*) ?(.*)'))
    if budget <= floor then
      return 'more'
    end
  end
  return #old == 200 and 'more'
end
