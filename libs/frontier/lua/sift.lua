#!lua flags=allow-oom
-- Drops some of a host's waiting entries, and moves others to another band. One that has left meanwhile is passed over.
-- A list is cheap to change only at its ends, so a page of a band is taken from its end, and what is kept goes to its
-- head: after all its pages, the band is in its old order.
-- args: host, changes {entry: {band} | {key, reason, seed?}}, page? {lane?, band, first}
-- Without a page, the entries are among those that wait for a retry.
-- uses: dropping

local LONGEST_TAIL = 5000
local host, page = args.host, args.page
local dropped = {}

if page then
  local kept = {}
  for _, entry in ipairs(takeTail(host, page.lane, page.band, page.first, LONGEST_TAIL)) do
    local change = args.changes[entry] or { band = page.band }
    if change.band then kept[#kept + 1] = marked(entry, change.band) else dropped[#dropped + 1] = change end
  end
  giveBack(host, kept)
else
  for entry, change in pairs(args.changes) do
    if change.reason and takeDeferred(host, entry) then dropped[#dropped + 1] = change end
  end
end
dropAll(dropped)
return '{}'
