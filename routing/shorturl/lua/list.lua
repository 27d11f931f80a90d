-- Reads the next links in the order of their codes.
--
-- Keys   codes, link:<code>
-- Call   where to start, as a bound of ZRANGEBYLEX
-- Reply  some links, or none after the last
local read = import 'redis'
local batch, spend = import 'batch'
local codesKey, describe = import 'link'

return batch(function(start)
  local links = {}
  for i, code in ipairs(read('ZRANGEBYLEX', codesKey, start, '+', 'LIMIT', '0', '500')) do
    links[i] = describe(code)
    if not spend(0) then
      break
    end
  end
  return links
end)
