-- Adds to scores. See update.

return together(function()
  return update(add)
end)
