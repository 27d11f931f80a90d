-- Replaces scores with better ones. See update.

return together(function()
  return update(function(old, score)
    return old and (ascending and math.min or math.max)(old, score) or score
  end)
end)
