-- Changes a post's body or metadata, if it is on the wall named.
--
-- Keys   posts, large, wall:<wall>, log:<wall>, walls, trimmed, changes
-- Call   wall, id, the version expected or 0, the packed body or '', whether to set the
--        metadata, metadata, random value
-- Reply  the new record
local fail = import 'redis'
local clock, int = import 'clock'
local batch = import 'batch'
local pack, split, amend = import 'packed'
local versionField, editedField, metaField, saveRecord = import 'record'
local checkLog, logEvent, announce = import 'log'
local recordOn = import 'wall'

local function edit(wall, id, expected, body, setMeta, meta, random)
  local stored, hash = recordOn(wall, id)
  local fields = split(stored, metaField)
  local version = fields[versionField]
  if expected ~= '0' and expected ~= version then
    fail('CONFLICT', 'post ' .. id .. ' is at version ' .. version .. ', not ' .. expected)
  end
  checkLog(wall)

  fields[versionField], fields[editedField] = int(version + 1), int(clock())
  if setMeta ~= '' then
    fields[metaField] = meta
  end
  local record = body == '' and amend(stored, fields) or pack(fields) .. body
  saveRecord(id, record, hash)
  logEvent(wall, 'e', id, random)
  return record
end

return batch(edit, nil, announce)
