-- Passes links through the seen set. Doing it twice queues nothing twice.
-- uses: slots, seen, areas, backlog, budgets

-- links: {areas, queues: {{host, priority, keys, entries}}, budgets, areSparesUnlogged?, refusals: {{reason, keys}},
-- barred}. Returns how many it queued.
local function addLinks(links, start)
  addAreas(links.areas)
  local added = 0
  for _, queue in ipairs(links.queues) do
    local entries = {}
    for at, fingerprint in ipairs(queue.keys) do
      if admit(fingerprint) then entries[#entries + 1] = queue.entries[at] end
    end
    if #entries > 0 then
      enqueue(queue.host, entries, queue.priority, start)
      added = added + #entries
    end
  end
  added = added + settleBudgets(links.budgets, start, not links.areSparesUnlogged)
  for _, refusal in ipairs(links.refusals) do
    local new = 0
    for _, fingerprint in ipairs(refusal.keys) do
      if refuse(fingerprint, refusal.reason) then new = new + 1 end
    end
    countSkipped(refusal.reason, new)
  end
  for _, fingerprint in ipairs(links.barred) do bar(fingerprint) end
  saveSets()
  return added
end
