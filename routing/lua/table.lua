-- What a table's scripts share.

local paths = prefix .. 'paths'
local destinations = prefix .. 'destinations'

-- redirectOf returns the status and destination id in the record of a redirect,
-- and nothing for a route or for no record.
local function redirectOf(record)
  if record and string.sub(record, 1, 1) == '>' then
    return string.match(record, '^>(%d+) (.+)')
  end
end

