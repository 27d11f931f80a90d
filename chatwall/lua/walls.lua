-- Lists the walls after a name.
--
-- Keys   walls
-- Call   a wall or '', the number of walls
-- Reply  their names

return each(function(after, n)
  local names = call('ZRANGEBYLEX', prefix .. 'walls', after == '' and '-' or '(' .. after, '+', 'LIMIT', '0', n)
  spend(#names, #table.concat(names))
  return names
end)
