-- Changes a post's body or metadata, if it is on the wall named.
--
-- Keys   posts, large, wall:<wall>, log:<wall>, walls, trimmed, changes
-- Call   wall, id, the version expected or 0, body or '', whether to set the
--        metadata, metadata, random value
-- Reply  the new record

local versionField, editedField, metaField, bodyField = 3, 4, 7, 8

return each(function(wall, id, expected, body, setMeta, meta, random)
  local fields, home = open(wall, id)
  local version = fields[versionField]
  if expected ~= '0' and expected ~= version then
    fail('CONFLICT', 'post ' .. id .. ' is at version ' .. version .. ', not ' .. expected)
  end
  checkLog(wall)

  fields[versionField] = int(version + 1)
  fields[editedField] = int(clock())
  if body ~= '' then
    fields[bodyField] = body
  end
  if setMeta ~= '' then
    fields[metaField] = meta
  end
  local record = pack(fields)
  keep(id, record, home)
  logEvent(wall, 'e', id, random)
  announce(random)
  return record
end)
