import { createContext, Script } from 'node:vm';
import { formatDuration } from '../../base/index.ts';

/** Half a lease, so that the process's other turns outlive the wait. */
export const MAX_BLOCKING_MS = 5000;

export class TimeLimitError extends Error {}

const context = createContext({ work: undefined });
const callWork = new Script('work()');

/** The timeout's error belongs to the other context, and so is no instance of Error. */
const isTimeout = (error: unknown): boolean =>
  typeof error === 'object' && error !== null && 'code' in error && error.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';

/** Cuts off synchronous work, since a deeply nested page, a regular expression or a plug-in may never end. */
export function withinTime<T>(work: () => T, ms = MAX_BLOCKING_MS): T {
  context.work = work;
  try {
    return callWork.runInContext(context, { timeout: ms, displayErrors: false });
  } catch (error) {
    if (isTimeout(error)) throw new TimeLimitError(`it ran for ${formatDuration(ms)} without a break`);
    throw error;
  } finally {
    context.work = undefined;
  }
}
