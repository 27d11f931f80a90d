-- Replaces scores. See update.

return together(function()
  return update(function(_, score)
    return score
  end)
end)
