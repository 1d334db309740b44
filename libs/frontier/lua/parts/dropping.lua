-- uses: seen, budgets

-- Counts entries that were taken from the queue unfetched as refused, and gives their seeds the room back.
-- dropped: {{key, reason, seed?}}
local function dropAll(dropped)
  local freed = {}
  for _, entry in ipairs(dropped) do
    drop(entry.key, entry.reason)
    if crawl.perSeed and entry.seed then freed[entry.seed] = (freed[entry.seed] or 0) + 1 end
  end
  for seed, places in pairs(freed) do settleBudgets({ { seed = seed, pages = 0, open = -places, spares = {} } }, park) end
  saveSets()
end
