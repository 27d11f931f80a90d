-- A draft gathers a batch's changes to one set of standings, which one ZADD stores.
-- A call must fail before it puts anything in one.
local prefix, read, write = import 'redis'
local spend = import 'batch'
local ties, checkRules, checkCalendar, adoptRules = import 'rules'
local givenPeriods, retain = import 'periods'
local exact = import 'score'
local index = import 'ties'

-- old and new are scores by member, and an old one is false if there was none. changed
-- lists each member that has a new one, and arrivals lists it for each change.
local function newDraft(at, period)
  return {at = at, key = at .. 'scores', period = period, old = {}, new = {}, changed = {}, arrivals = {}}
end

local allTime = newDraft(prefix)
local drafts = {allTime}

-- openDrafts checks all the rules, and adds a draft for each present period.
local function openDrafts()
  checkCalendar()
  checkRules()
  for _, period in ipairs({givenPeriods()}) do
    drafts[#drafts + 1] = newDraft(period.at, period)
  end
end

-- scoreIn returns a member's score with the changes so far, or false.
local function scoreIn(draft, member)
  local score = draft.new[member] or draft.old[member]
  if score == nil then
    local stored = read('ZSCORE', draft.key, member)
    score = stored and stored + 0
    draft.old[member] = score
  end
  return score
end

-- put changes a score that has been read.
local function put(draft, member, score)
  if not draft.new[member] then
    draft.changed[#draft.changed + 1] = member
  end
  draft.new[member] = score
  if ties ~= '' then
    draft.arrivals[#draft.arrivals + 1] = member
    spend(9)
  end
end

local function storeDraft(draft)
  local scored, new = {}, draft.new
  for i, member in ipairs(draft.changed) do
    scored[2 * i - 1], scored[2 * i] = exact(new[member]), member
  end
  write('ZADD', draft.key, unpack(scored))
  if ties ~= '' then
    index(draft.at, draft.arrivals, draft.old, new)
  end
  if draft.period then
    retain(draft.period)
  end
end

local function storeDrafts()
  for _, draft in ipairs(drafts) do
    if draft.changed[1] then
      storeDraft(draft)
    end
  end
  adoptRules(allTime.changed[1])
end

return {allTime, drafts, openDrafts, scoreIn, put, storeDrafts}
