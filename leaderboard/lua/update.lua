-- update changes scores with one read and one write of the all-time set for the
-- whole batch. combine takes a score or false, and an amount, and returns the new
-- score.
--
-- Call   member, amount, and the present periods if the board has any
-- Reply  the new all-time score
local function update(combine)
  checkCalendar()
  local ARGV, members, all = ARGV, {}, sheet('')
  for i = 1, count do
    members[i] = ARGV[base + (i - 1) * width + 1]
  end
  local stored = call('ZMSCORE', prefix .. 'scores', unpack(members))

  local function updatePeriods(member, amount, list)
    local olds, news = {}, {}
    for j = 2, #list do
      olds[j] = scoreOn(list[j], member)
      news[j] = combine(olds[j], amount)
    end
    for j = 2, #list do
      if news[j] ~= olds[j] then
        put(list[j], member, olds[j], news[j])
      end
    end
  end

  return serve(function(at, i)
    local member, amount = members[i], ARGV[at + 2] + 0
    local place = all.places[member]
    local old = place and all.scores[place] or stored[i] and stored[i] + 0
    local score = combine(old, amount)
    if width == 3 then
      updatePeriods(member, amount, sheetsOf(ARGV[at + 3]))
    end
    local text = score ~= old and put(all, member, old, score)
    return score % 1 == 0 and score or text or exact(score)
  end)
end

