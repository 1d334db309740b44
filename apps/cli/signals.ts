import type { Logger } from 'pino';
import type { StopSignals } from '../../libs/base/index.ts';
import { formatDuration } from '../../libs/base/index.ts';

/** npm passes on the Ctrl-C that the terminal has also sent, so two signals this close are one. */
const ECHO_MS = 80;

/** The first Ctrl-C or SIGTERM stops gently. The second, or the end of the grace period, stops at once. */
export function stopOnSignals(graceMs: number, log: Logger): StopSignals {
  const gently = new AbortController();
  const now = new AbortController();
  let firstAt = 0;
  const onSignal = (): void => {
    if (gently.signal.aborted) {
      if (performance.now() - firstAt > ECHO_MS) now.abort();
      return;
    }
    log.info(`Stopping: the work in hand has ${formatDuration(graceMs)}. Ctrl-C again stops at once; nothing is lost.`);
    setTimeout(() => now.abort(), graceMs);
    gently.abort();
    firstAt = performance.now();
  };
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, onSignal);
  return { gently: gently.signal, now: now.signal };
}
