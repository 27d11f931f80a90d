-- Makes a path redirect. The paths that redirect to it go first, a step at a
-- time, so there is no chain between steps.
--
-- Keys   paths, index, prefixes, sources, destinations, arrivals
-- Call   from, to, '1' if to is reserved, status, a spare destination id
-- Reply  whether the call must be made again

return each(function(from, to, reserved, status, fresh)
  local target = finalTarget(to, reserved) or fail('NOTFOUND', to .. ' has no route of its own')
  if target == from then
    fail('CONFLICT', to .. ' redirects to ' .. from .. ', so this is a loop')
  end
  return redirect(from, leadingTo(from), target, status, false, fresh)
end)
