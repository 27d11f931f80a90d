-- comingsSince returns the joins and leaves after a cursor, as a list of 'end',
-- 'more' or 'reset', the new cursor, and each one's kind, wall, user and profile.
--
-- A cursor is the start of an entry, or '0' if there was no log. It ends with
-- ' idle' if there were no viewers either, so the log may since have expired
-- with nothing missed. The cursor '' is the present.
local function comingsSince(cursor)
  local unswept = sweep(40)
  local function labelAt(index)
    return string.match(call('LINDEX', comings, int(index)) or '0', '^%S+')
  end
  local label, idle = string.match(cursor, '^(%S*)(.*)')
  local first, latest = string.match(labelAt(0), '^%d+') + 0, labelAt(-1)
  local start = (string.match(label, '^%d+') or 0) - first + 1
  local result = {'end', latest}
  if label ~= latest and cursor ~= '' then
    local held = start > 0 and labelAt(start - 1) == label
    if held or idle ~= '' and first <= 1 then
      start = held and start or 0
      for _, entry in ipairs(call('LRANGE', comings, int(start), int(start + 99))) do
        local at, kind, wall, user = string.match(entry, '^(%S+) (%a) (%S+) (%S+)$')
        local profile = kind == 'j' and call('HGET', prefix .. 'profiles:' .. wall, user) or ''
        result[2] = at
        for _, value in ipairs({kind, wall, user, profile}) do
          result[#result + 1] = value
        end
      end
    else
      result[1] = 'reset'
    end
  end
  if result[2] == latest and call('EXISTS', visits) == 0 then
    result[2] = latest .. ' idle'
  elseif result[1] == 'end' and (unswept or result[2] ~= latest) then
    result[1] = 'more'
  end
  return result
end

