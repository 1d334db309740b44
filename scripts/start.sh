#!/bin/sh
# npm start [-- ARGUMENTS]. Set-up is a process of its own, so that its time is not reported as the crawl's.
# The command then takes this shell's place, so that signals and the exit code are its own.
node scripts/start/set-up.mjs "$@" && exec node scripts/start/weft.mjs "$@"
