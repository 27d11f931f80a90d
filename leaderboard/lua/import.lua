-- Adds members to the all-time standings, unless they are there.
--
-- Call   member, score, data
-- Reply  'added', 'same', or why not

return together(function()
  return serve(function(at)
    local member, score, value = ARGV[at + 1], ARGV[at + 2] + 0, ARGV[at + 3]
    local old = scoreOn(sheet(''), member)
    if old then
      local same = old == score and (call('HGET', data, member) or '') == value
      return same and 'same' or 'the member has another score or other data'
    end
    if value ~= '' then
      call('HSET', data, member, value)
    end
    put(sheet(''), member, old, score)
    return 'added'
  end)
end)
