-- A packed string joins fields of any bytes, each as its length, a colon and the
-- bytes. Pack and Reply are the same in Go.
local corrupt = import 'redis'

local function pack(fields)
  local packed = {}
  for i = 1, #fields do
    packed[i] = string.format('%d:', #fields[i]) .. fields[i]
  end
  -- miniredis cannot concat more than 2,500 strings at once.
  local joined = table.concat(packed, '', 1, math.min(2000, #packed))
  for i = 2001, #packed, 2000 do
    joined = joined .. table.concat(packed, '', i, math.min(i + 1999, #packed))
  end
  return joined
end

-- split returns the fields, or only the first so many.
local function split(packed, most)
  local fields, n, at = {}, 0, 1
  while at <= #packed and n ~= most do
    local _, colon, size = string.find(packed, '^(%d+):', at)
    if not colon or colon + size > #packed then
      corrupt()
    end
    n = n + 1
    at = colon + size + 1
    fields[n] = string.sub(packed, colon + 1, at - 1)
  end
  return fields
end

-- amend returns a packed string with its first fields replaced by head. Lua copies
-- and hashes each new string, so it leaves the rest, which may be large, in one piece.
local function amend(packed, head)
  return pack(head) .. string.sub(packed, #pack(split(packed, #head)) + 1)
end

return {pack, split, amend}
