-- Changes a post's body or metadata, if it is on the wall named.
--
-- Keys   posts, large, wall:<wall>, log:<wall>, walls, trimmed, changes
-- Call   wall, id, the version expected or 0, body or '', whether to set the
--        metadata, metadata, random value
-- Reply  the new record

local versionField, editedField, metaField = 3, 4, 7

return eachChange(function(wall, id, expected, body, setMeta, meta, random)
  local stored, home = open(wall, id)
  local fields = split(stored, metaField)
  local version = fields[versionField]
  if expected ~= '0' and expected ~= version then
    fail('CONFLICT', 'post ' .. id .. ' is at version ' .. version .. ', not ' .. expected)
  end
  checkLog(wall)

  fields[versionField] = int(version + 1)
  fields[editedField] = int(clock())
  if setMeta ~= '' then
    fields[metaField] = meta
  end
  local record = body == '' and amend(stored, fields) or pack(fields) .. #body .. ':' .. body
  keep(id, record, home)
  logEvent(wall, 'e', id, random)
  return record
end)
