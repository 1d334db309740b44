#!lua flags=allow-oom
-- Wakes a slot for which seats.lua has a seat, if it can go at once. It may not have learned yet that it had none.
-- args: slot ("host slot")
-- uses: slots

local host, slot = slotNamed(args.slot)
if call('ZSCORE', key.due, args.slot) and dueAt(host, slot) <= now + EARLY_MS then wake(host, slot) end
return cjson.encode({ wakeUps = unlessEmpty(wakeUps) })
