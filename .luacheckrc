-- Redis runs Lua 5.1. import is resolved by internal/script/link.go.
std = 'lua51'
read_globals = {'import', redis = {fields = {'sha1hex'}}}
max_line_length = 130

-- Only the shared modules see a script's arguments, or call Redis directly.
files['internal/script/lua/lib'] = {read_globals = {'KEYS', 'ARGV', redis = {fields = {'call', 'pcall'}}}}
