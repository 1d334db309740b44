import type { ClientErrorStatusCode } from 'hono/utils/http-status';
import { UserError } from '../../libs/base/index.ts';

/** One thing that is wrong with a request. `field` is a key path such as `rules.0.next`, and `line` is a crawl file's. */
export interface FieldProblem {
  readonly field: string;
  readonly message: string;
  readonly line?: number | undefined;
}

/** A request that is turned down, with the status that says how. */
export class HttpError extends UserError {
  readonly status: ClientErrorStatusCode | 503;
  readonly mistakes: readonly FieldProblem[];

  constructor(status: HttpError['status'], message: string, mistakes: readonly FieldProblem[] = []) {
    super(message);
    this.status = status;
    this.mistakes = mistakes;
  }
}

/** Refuses a request for all its mistakes at once, if it has any. */
export function refuseIfAny(mistakes: readonly FieldProblem[]): void {
  const [first, ...others] = mistakes;
  if (!first) return;
  const place = first.line ? `Line ${first.line}: ` : '';
  const more = others.length > 0 ? ` (and ${others.length} more)` : '';
  throw new HttpError(400, place + first.message + more, mistakes);
}
