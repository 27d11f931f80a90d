-- Erases some of the posts of deleted walls, whoever deleted them.
--
-- Keys   trash, trash:<batch>, posts, large, wall:<wall>, author:<author>
-- Call   a value that is ignored
-- Reply  whether any are left

local function purge(id)
  local wall, author, home = describe(id)
  -- An id that is on a wall has been erased already, and imported again.
  if wall and not call('ZSCORE', wallPrefix .. wall, id) then
    erase(id, author, home)
  end
end

-- A damaged batch or post must not hold up the walls that are deleted after it.
return each(function()
  local trash = prefix .. 'trash'
  local name = call('LINDEX', trash, '0')
  if not name then
    return 0
  end
  local batch, done = trash .. ':' .. name, 0
  if call('TYPE', batch).ok ~= 'zset' then
    call('UNLINK', batch)
  end
  for _, id in ipairs(call('ZRANGE', batch, '0', int(step - 1))) do
    if not pcall(purge, id) then
      call('HDEL', posts, id)
      call('HDEL', prefix .. 'large', id)
    end
    done = done + 1
    if not spend(5) then
      break
    end
  end
  call('ZREMRANGEBYRANK', batch, '0', int(done - 1))
  if call('EXISTS', batch) == 0 then
    call('LPOP', trash)
  end
  return call('EXISTS', trash)
end)
