import type { ClientErrorStatusCode } from 'hono/utils/http-status';
import { UserError } from '../../libs/base/index.ts';

/** One thing that is wrong with a request. `field` is a key path such as `rules.0.next`, and `line` is a crawl file's. */
export interface Mistake {
  readonly field: string;
  readonly message: string;
  readonly line?: number | undefined;
}

/** A request that is turned down, with the status that says how. */
export class Refusal extends UserError {
  readonly status: ClientErrorStatusCode | 503;
  readonly mistakes: readonly Mistake[];

  constructor(status: Refusal['status'], message: string, mistakes: readonly Mistake[] = []) {
    super(message);
    this.status = status;
    this.mistakes = mistakes;
  }
}

/** Refuses a request for all its mistakes at once, if it has any. */
export function refuseFor(mistakes: readonly Mistake[]): void {
  const [first, ...others] = mistakes;
  if (!first) return;
  const place = first.line ? `Line ${first.line}: ` : '';
  const more = others.length > 0 ? ` (and ${others.length} more)` : '';
  throw new Refusal(400, place + first.message + more, mistakes);
}
