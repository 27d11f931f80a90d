-- Removes a link and its counts.
--
-- Keys   link:<code>, days:<code>, codes
-- Call   code
-- Reply  nothing

return each(function(code)
  find(code)
  call('UNLINK', prefix .. 'link:' .. code, prefix .. 'days:' .. code)
  call('ZREM', codes, code)
  if call('EXISTS', codes) == 0 then
    call('DEL', settings)
  end
end)
