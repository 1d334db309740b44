-- A run is a stretch of a list that has moved to a file. One line stands in its place, which spill/run.ts describes.

local function isRun(line)
  return string.find(line, '\t\2', 1, true) ~= nil
end

-- A release that knows no runs and no backlog refuses the crawl from now on.
local function requireSpillFormat()
  if tonumber(call('HGET', key.crawl, 'format')) < SPILL_FORMAT then call('HSET', key.crawl, 'format', SPILL_FORMAT) end
end
