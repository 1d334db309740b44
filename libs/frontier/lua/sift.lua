#!lua flags=allow-oom
-- Drops some of a host's waiting entries, and moves others to another band. One that has left meanwhile is passed over.
-- A list is cheap to change only at its ends, so a page of a band is taken from its end, and what is kept goes to its
-- head: after all its pages, the band is in its old order.
-- args: host, changes {entry: {band} | {key, reason, seed?}}, page? {lane?, band, first}
-- Without a page, the entries are among those that wait for a retry.
-- uses: slots, seen, budgets

local LONGEST_TAIL = 5000
local host, page = args.host, args.page
local freed = {}

local function dropEntry(change)
  drop(change.key, change.reason)
  if crawl.perSeed and change.seed then freed[change.seed] = (freed[change.seed] or 0) + 1 end
end

if page then
  local kept = {}
  for _, entry in ipairs(takeTail(host, page.lane, page.band, page.first, LONGEST_TAIL)) do
    local change = args.changes[entry] or { band = page.band }
    if change.band then kept[#kept + 1] = marked(entry, change.band) else dropEntry(change) end
  end
  giveBack(host, kept)
else
  for entry, change in pairs(args.changes) do
    if change.reason and takeDeferred(host, entry) then dropEntry(change) end
  end
end
for seed, places in pairs(freed) do settleBudgets({ { seed = seed, pages = 0, open = -places, spares = {} } }, park) end
saveSets()
return '{}'
