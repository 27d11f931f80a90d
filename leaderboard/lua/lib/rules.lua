-- The options of a board on which all processes must agree.
local prefix, read, write, fail = import 'redis'
local options = import 'batch'
local agree, adopt = import 'settings'

-- Each is as it is stored. ties is '' if they are shared, and zone if there are no periods.
local lowestFirst, ties, periodNames, zone = options()
local ascending = lowestFirst == 'true'
local firstWins = ties ~= '' and ties ~= 'dense'

local rulesKey = prefix .. 'rules'
local storedTies

-- checkRules refuses a process that would misread or spoil the sets beside the scores.
local function checkRules()
  storedTies = read('GET', rulesKey) or ''
  if storedTies ~= ties and (storedTies ~= '' or read('EXISTS', prefix .. 'scores') == 1) then
    fail('CONFLICT', 'the stored Ties is ' .. (storedTies == '' and 'shared' or storedTies)
      .. ', and this process has ' .. (ties == '' and 'shared' or ties))
  end
  agree('LowestFirst', lowestFirst)
end

-- checkCalendar refuses a process that would leave a period out, or cut it elsewhere.
local function checkCalendar()
  agree('Periods', periodNames)
  if zone ~= '' then
    agree('Zone', zone)
  end
end

-- adoptRules stores what the checks did not find, unless the board is empty. A write
-- that changes nothing adopts too: it has judged the scores by its options.
local function adoptRules(hasStoredScores)
  if hasStoredScores or read('EXISTS', prefix .. 'scores') == 1 then
    if storedTies ~= ties then
      write('SET', rulesKey, ties)
    end
    adopt()
  end
end

return {lowestFirst, ties, ascending, firstWins, rulesKey, checkRules, checkCalendar, adoptRules}
