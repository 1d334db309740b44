import type { About, Status } from '../../shapes.ts';
import type { Address } from '../address.ts';

/** What each view of a crawl is given. */
export interface ViewProps {
  readonly name: string;
  readonly status: Status;
  readonly about: About;
  readonly query: Address['query'];
}

/** How often to look again: a crawl that stands still changes little. */
export const paceOf = ({ state, processes }: Status, runningMs: number): number =>
  state === 'running' || processes.length > 0 ? runningMs : 10_000;
