#!lua flags=allow-oom
-- Takes lines out of a run. It does so only if the run is still as the caller read it, so a second call changes nothing.
-- args: operation, place, run, file, taken (how many lines leave the run), rest? (the run of the others), and the
--   operation's own
-- uses: places, backlog, dropping

local place, list = args.place, listAt(args.place)
local operations = {}

-- lines: the run's first ones, which take their place at the head of the list.
function operations.load()
  for at = #args.lines, 1, -1 do call('LPUSH', list, args.lines[at]) end
end

-- lines: the first ones of the backlog, which join their hosts' queues.
function operations.admit()
  for _, line in ipairs(args.lines) do leaveBacklog(line) end
end

-- dropped: {{key, reason, seed?}}; moved: {{band, run, size}}, whose lines stay in the file.
function operations.sift()
  if place.host then
    advanceBands(place.host, place.lane)
    countWaiting(place.host, -#args.dropped, place.lane)
  else
    countBacklog(-#args.dropped)
  end
  for _, moved in ipairs(args.moved) do
    call('RPUSH', openBand(place.host, place.lane, moved.band), moved.run)
    countRuns({ host = place.host, lane = place.lane, band = moved.band }, 1, moved.size)
    call('HINCRBY', key.spillFiles, args.file, moved.size)
  end
  dropAll(args.dropped)
end

-- failures: {{name, failure}}, which go back to the failed set.
function operations.restore()
  for _, failed in ipairs(args.failures) do call('HSETNX', key.failed, failed.name, failed.failure) end
end

local at = call('LPOS', list, args.run, 'MAXLEN', args.operation == 'load' and 1 or 0)
if not at then return '{"isDone":false}' end
if args.rest then call('LSET', list, at, args.rest) else call('LREM', list, 1, args.run) end
countRuns(place, args.rest and 0 or -1, -args.taken)
operations[args.operation]()
if call('HINCRBY', key.spillFiles, args.file, -args.taken) == 0 then
  call('HDEL', key.spillFiles, args.file)
  call('ZADD', key.spent, now, args.file)
end
return '{"isDone":true}'
