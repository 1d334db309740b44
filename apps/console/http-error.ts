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
  readonly problems: readonly FieldProblem[];

  constructor(status: HttpError['status'], message: string, problems: readonly FieldProblem[] = []) {
    super(message);
    this.status = status;
    this.problems = problems;
  }
}

/** Refuses a request for all its problems at once, if it has any. */
export function refuseIfAny(problems: readonly FieldProblem[]): void {
  const [first, ...others] = problems;
  if (!first) return;
  const place = first.line ? `Line ${first.line}: ` : '';
  const more = others.length > 0 ? ` (and ${others.length} more)` : '';
  throw new HttpError(400, place + first.message + more, problems);
}
