import { fingerprint, type PageRecord } from '../../model/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import { findRecords, type LogLine } from '../../storage/index.ts';

/** The last URL of a chain of redirects. It is `waiting` while it has no record. */
export interface ChainEnd extends Pick<PageRecord, 'url' | 'status' | 'reason'> {
  readonly outcome: PageRecord['outcome'] | 'waiting';
}

type Hop = ChainEnd & Pick<PageRecord, 'location'>;

const hopOf = ({ url, status, outcome, reason, location }: LogLine): Hop => ({
  url,
  status,
  outcome,
  reason,
  location: outcome === 'fetched' || reason === 'next-spelling' ? location : null,
});

/** The records along the seeds' redirects, by fingerprint. */
export class RedirectChains {
  private readonly hops = new Map<string, Hop>();
  private wanted = new Set<string>();

  note(line: LogLine): void {
    this.hops.set(line.key, hopOf(line));
  }

  want(url: string): void {
    const key = fingerprint(url);
    if (!this.hops.has(key)) this.wanted.add(key);
  }

  /** Finds what was wanted and where any noted redirect leads, with one more reading of the logs for each hop. */
  async complete(folder: CrawlFolder, signal?: AbortSignal): Promise<void> {
    let found: ReadonlyMap<string, Hop> = this.hops;
    for (;;) {
      for (const { location } of found.values()) if (location) this.want(location);
      if (this.wanted.size === 0) return;
      found = await findHops(folder, this.wanted, signal);
      for (const [key, hop] of found) this.hops.set(key, hop);
      this.wanted = new Set();
    }
  }

  endOf(start: string): ChainEnd {
    const passed = new Set<Hop>();
    for (let url = start; ; ) {
      const hop = this.hops.get(fingerprint(url));
      if (!hop) return { url, status: null, outcome: 'waiting', reason: null };
      if (!hop.location) return hop;
      if (passed.has(hop)) return { ...hop, outcome: 'failed', reason: 'redirect-loop' };
      passed.add(hop);
      url = hop.location;
    }
  }
}

async function findHops(
  folder: CrawlFolder,
  keys: ReadonlySet<string>,
  signal?: AbortSignal,
): Promise<Map<string, Hop>> {
  const found = new Map<string, Hop>();
  for await (const line of findRecords(folder, keys, signal)) found.set(line.key, hopOf(line));
  return found;
}
