import type { ApiAbout, ApiStatus } from '../../schemas.ts';
import type { Address } from '../address.ts';

/** What a view needs that reads only the crawl's folder, and so works with no Redis. */
export interface FolderProps {
  readonly name: string;
  readonly about: ApiAbout;
  readonly query: Address['query'];
}

export interface ViewProps extends FolderProps {
  readonly status: ApiStatus;
}

/** How often to look again: a crawl that stands still changes little. */
export const refreshMsOf = ({ state, processes }: ApiStatus, runningMs: number): number =>
  state === 'running' || processes.length > 0 ? runningMs : 10_000;

/** Another tab, or a command, may change a crawl's options at any time. */
export const OPTIONS_MS = 3000;
