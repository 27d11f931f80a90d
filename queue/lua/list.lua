-- Reads a page of jobs from a list or a sorted set of ids.
--
-- Call   the key after the prefix, offset, how many
-- Reply  how many entries it passed, then the id and record of each job

return each(function(key, offset, n)
  local kind = match(key, '^%l+')
  local members = call(kind == 'ready' and 'LRANGE' or 'ZRANGE', prefix .. key, offset, int(offset + n - 1))
  local result = {0}
  for i, member in ipairs(members) do
    local id = kind == 'scheduled' and string.sub(member, 1, -2) or member
    local record = call('HGET', jobs, id)
    result[1] = i
    if record then
      result[#result + 1] = id
      result[#result + 1] = record
    end
    if not spend(2, record and #record or 0) then
      break
    end
  end
  return result
end)
