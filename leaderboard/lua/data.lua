-- Sets the data of a member that is on the board.
--
-- Keys   scores, data
-- Call   member, data or '' for none
-- Reply  nothing

return each(function(member, value)
  if not call('ZSCORE', prefix .. 'scores', member) then
    fail('NOTFOUND', 'the member is not on the board')
  elseif value == '' then
    call('HDEL', data, member)
  else
    call('HSET', data, member, value)
  end
  call('HSETNX', settings, 'LowestFirst', tostring(ascending))
end)
