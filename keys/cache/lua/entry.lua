-- An entry is one string: a letter, a deadline, a space and a body. A value has a
-- dot and the shape of its type after the deadline.
--
-- v  a value, good until the deadline
-- n  "not found", good until the deadline
-- l  a load in progress, with its token. Others wait for it until the deadline.
--
-- Set and Invalidate remove the token, and only its holders may fill the entry.
--
-- Settings  how long others wait for a load, how long a token lasts, the shape

-- read returns an entry's kind, whether its deadline is ahead, and all of it. Go
-- cuts the body out, since in Lua that would copy and hash it once more.
local function read(key)
  local entry = call('GET', prefix .. key) or ''
  spend(3, #entry)
  local kind, deadline = string.match(entry, '^([vnl])(%d+)%S* ')
  if kind then
    return kind, deadline + 0 > clock(), entry
  end
end

local function tokenOf(entry)
  return string.match(entry, ' (.*)')
end

local function write(key, kind, life, body)
  spend(3, #body)
  local keep = kind == 'l' and setting(2) or life
  local shape = kind == 'v' and '.' .. setting(3) or ''
  call('SET', prefix .. key, kind .. int(clock() + life) .. shape .. ' ' .. body, 'PX', ttl(keep + 0))
end

