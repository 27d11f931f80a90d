-- An entry is one string: a letter, a deadline, a space and a body. A value or a
-- "not found" has a dot and the shape of its type after the deadline. Its TTL is
-- exact, so Go can take it from a plain GET.
--
-- v  a value, good until the deadline
-- n  "not found", good until the deadline
-- l  a load in progress, with its token. Others wait for it until the deadline.
--
-- Set and Invalidate remove the token, and only its holders may fill the entry.
local read, write = import 'redis'
local clock, int, ttl = import 'clock'
local options, spend = import 'batch'

-- How long others wait for a load, how long a token lasts, and the type's shape.
local patience, tokenLife, shape = options()

-- parseEntry returns an entry's kind, and whether its deadline is ahead. Go cuts
-- the body out, since in Lua that would copy and hash it once more.
local function parseEntry(entry)
  spend(3, #entry)
  local kind, deadline = string.match(entry, '^([vnl])(%d+)%S* ')
  return kind, kind and deadline + 0 > clock()
end

local function readEntry(key)
  local entry = read('GET', key) or ''
  return entry, parseEntry(entry)
end

local function tokenOf(entry)
  return string.match(entry, ' (.*)')
end

local function writeResult(key, kind, life, body)
  spend(3, #body)
  write('SET', key, kind .. int(clock() + life) .. '.' .. shape .. ' ' .. body, 'PX', int(math.ceil(life / 1000)))
end

-- writeToken stores a load, which others wait for so long.
local function writeToken(key, token, wait)
  write('SET', key, 'l' .. int(clock() + wait) .. ' ' .. token, 'PX', ttl(tokenLife + 0))
end

return {patience, readEntry, tokenOf, writeResult, writeToken}
