import { KeyTable, StringTable } from '../../base/tables/index.ts';
import { fingerprint, type PageRecord } from '../../model/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import { type LogLine, scanRecords } from '../../storage/index.ts';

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
  private readonly hops = new StringTable<Hop>();
  private wanted = new KeyTable();

  note(line: LogLine): void {
    this.hops.set(line.key, hopOf(line));
  }

  want(url: string): void {
    const key = fingerprint(url);
    if (!this.hops.has(key)) this.wanted.set(BigInt(key), 1n);
  }

  /** Finds what was wanted and where any noted redirect leads, with one more reading of the logs for each hop. */
  async complete(folder: CrawlFolder, signal?: AbortSignal): Promise<void> {
    for (let followed = 0; ; followed = await this.findWanted(folder, signal)) {
      for (const { location } of this.hops.setSince(followed)) if (location) this.want(location);
      if (this.wanted.isEmpty) return;
    }
  }

  endOf(start: string): ChainEnd {
    const passed = new Set<string>();
    for (let url = start; ; ) {
      const key = fingerprint(url);
      const hop = this.hops.get(key);
      if (!hop) return { url, status: null, outcome: 'waiting', reason: null };
      if (!hop.location) return hop;
      if (passed.has(key)) return { ...hop, outcome: 'failed', reason: 'redirect-loop' };
      passed.add(key);
      url = hop.location;
    }
  }

  /** Returns the mark after which the hops that it found were noted. */
  private async findWanted(folder: CrawlFolder, signal?: AbortSignal): Promise<number> {
    const { wanted } = this;
    const { mark } = this.hops;
    this.wanted = new KeyTable();
    const isWanted = (key: string): boolean => wanted.get(BigInt(key)) !== undefined;
    for await (const line of scanRecords(folder, isWanted, signal)) this.note(line);
    wanted.close();
    return mark;
  }
}
