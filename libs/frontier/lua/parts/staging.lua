-- Cuts runs out of lists, into the content of one new file. Redis keeps that content until the file is durable.
-- uses: places

local FILE_BYTES, RUN_LINES = 2000000, 1000
-- What makes a run's line count as an entry of the lane for browsers.
local RENDER_ENDING = '\t\t\t{"browser":true}'

-- A name from the clock is never given twice, even by a Redis that has forgotten its last seconds.
local file = { name = string.format('%s%06d', time[1], time[2]), parts = {}, bytes = 0, lines = 0 }

local function isFileFull()
  return file.bytes >= FILE_BYTES
end

local function reversed(items)
  local result = {}
  for at = #items, 1, -1 do result[#result + 1] = items[at] end
  return result
end

-- Adds the lines to the file, and returns the line that stands for them.
local function stage(place, lines)
  local text = table.concat(lines, '\n') .. '\n'
  local start = string.match(lines[1], '^[^\t]*\t[^\t]*') or '\t'
  local run = string.format('%s\t\2%s %d %d %d 0', start, file.name, file.bytes, #text, #lines)
  table.insert(file.parts, text)
  file.bytes = file.bytes + #text
  file.lines = file.lines + #lines
  countRuns(place, 1, #lines)
  return place.lane and run .. RENDER_ENDING or run
end

-- Stages a list's entries but for the first `keep`, unless they are fewer than `least`. It works from the end, where a
-- list is cheap to change. False if the file was full first.
local function cutList(place, keep, least)
  local list = listAt(place)
  local surplus = call('LLEN', list) - runsAt(place) - keep
  if surplus < least then return true end
  -- These two are in reverse order.
  local replacement, stretch = {}, {}
  local passed, page = 0, {}
  local function endStretch()
    if #stretch > 0 then table.insert(replacement, stage(place, reversed(stretch))) end
    stretch = {}
  end
  while surplus > 0 and not isFileFull() do
    if #page == 0 then page = call('LRANGE', list, -passed - math.min(surplus + 100, RUN_LINES), -passed - 1) end
    local line = table.remove(page)
    if not line or (isRun(line) and surplus < least) then break end
    passed = passed + 1
    if isRun(line) then
      endStretch()
      table.insert(replacement, line)
    else
      table.insert(stretch, line)
      surplus = surplus - 1
      if #stretch == RUN_LINES then endStretch() end
    end
  end
  endStretch()
  call('LTRIM', list, 0, -passed - 1)
  callWithAll('RPUSH', list, reversed(replacement))
  return not isFileFull()
end

-- Stages failures until `keep` are left.
local function cutFailures(keep)
  local cursor = 0
  repeat
    local found, names, lines = call('HSCAN', key.failed, cursor, 'COUNT', RUN_LINES / 2), {}, {}
    cursor = found[1]
    for at = 1, math.min(#found[2], 2 * (call('HLEN', key.failed) - keep)), 2 do
      table.insert(names, found[2][at])
      table.insert(lines, found[2][at + 1])
    end
    callWithAll('HDEL', key.failed, names)
    if #lines > 0 then call('RPUSH', key.failedRuns, stage({ list = 'failedRuns' }, lines)) end
  until cursor == '0' or isFileFull() or call('HLEN', key.failed) <= keep
end

-- Returns the file's name, if anything was staged.
local function saveStaged()
  if file.lines == 0 then return nil end
  call('SET', key.staged .. file.name, table.concat(file.parts))
  call('HSET', key.spillFiles, file.name, file.lines)
  requireSpillFormat()
  return file.name
end
