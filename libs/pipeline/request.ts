import type { Jar } from '../http/cookies/index.ts';
import type { FetchFailure, Request, Response } from '../http/fetch/index.ts';

/** Thrown through a step when its URL must go back to the queue, untried. */
export class TurnOver extends Error {}

export type FetchResult = Response | (FetchFailure & { readonly reason: Exclude<FetchFailure['reason'], 'aborted'> });

export interface RequestOptions {
  /** By lower-case name. */
  readonly headers?: Readonly<Record<string, string>>;
  readonly maxBodySize?: number;
  /** Sleeps out a gap of any length, for a request that cannot be handed to a later turn. */
  readonly waitsOutGap?: boolean;
  /** Goes out even though the turn was told to end, as long as the lease holds. */
  readonly outlastsTurn?: boolean;
  /** By default POST with a body, and GET without. */
  readonly method?: Request['method'];
  readonly body?: Buffer | undefined;
  /** A rendered page asks for it, so it is part of that page's visit and waits for no clock. */
  readonly isForPage?: boolean;
  /** Drops the request, as the loss of the lease does. */
  readonly signal?: AbortSignal;
  /** In place of the turn's. It takes cookies from every host. */
  readonly jar?: Jar;
}
