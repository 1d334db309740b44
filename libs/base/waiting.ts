/** Waits that a signal can cut short. */

/** Sleeps, and wakes early when the signal fires. It never rejects. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, ms);
    signal?.addEventListener('abort', wake);
  });
}

/** The work's result, or undefined as soon as the signal fires. The work itself goes on unheard. */
export function unlessAborted<T>(signal: AbortSignal, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve(undefined);
    if (signal.aborted) giveUp();
    signal.addEventListener('abort', giveUp);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', giveUp));
  });
}

/** Runs `act` when the signal fires, or now if it has. Returns how to call that off. */
export function onAbort(signal: AbortSignal, act: () => void): () => void {
  if (signal.aborted) act();
  else signal.addEventListener('abort', act, { once: true });
  return () => signal.removeEventListener('abort', act);
}

/** A nap that can be ended from outside. A ring while nobody sleeps ends the next nap at once. */
export class Notifier {
  private rung = new AbortController();

  readonly notify = (): void => this.rung.abort();

  async wait(ms: number): Promise<void> {
    await sleep(ms, this.rung.signal);
    if (this.rung.signal.aborted) this.rung = new AbortController();
  }
}

/** A request to end: first gently, with the work in hand committed, and then at once. */
export interface StopSignals {
  readonly gently: AbortSignal;
  readonly now: AbortSignal;
}
