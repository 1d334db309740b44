// The entries of hosts that have no queue yet. lua/parts/backlog.lua has the rest.
import type { QueueEntry } from '../../model/index.ts';
import { decodeEntry, decodeHostLine, encodeEntry, splitHostLine } from '../entry.ts';
import type { SpillFiles } from './files.ts';
import type { Run } from './run.ts';

const PAGE = 2000;

export class Backlog {
  private readonly files: SpillFiles;

  constructor(files: SpillFiles) {
    this.files = files;
  }

  /** Gives a run's first hosts their queues. Bands are chosen now, as the options may have changed since. */
  async admit(run: Run, places: number, bandOf: (entry: QueueEntry) => QueueEntry['band']): Promise<boolean> {
    const spilled = await this.files.read(run);
    const hosts = new Set<string>();
    const lines: string[] = [];
    for (const { text } of spilled) {
      const { host, line } = splitHostLine(text);
      if (hosts.add(host).size > places) break;
      const entry = decodeEntry(line);
      lines.push(`${host}\t${encodeEntry({ ...entry, band: bandOf(entry) })}`);
    }
    return this.files.shorten({ list: 'backlog' }, run, spilled.slice(lines.length), { operation: 'admit', lines });
  }

  /** Its entries in batches: all of them, or one host's. It reads from the back, as the head moves. */
  async *entries(host?: string): AsyncGenerator<QueueEntry[]> {
    const { redis, keys } = this.files.scripts;
    const prefix = host === undefined ? '' : `${host}\t`;
    for (let start = -PAGE; ; start -= PAGE) {
      const page = await redis.lrange(keys.backlog, start, start + PAGE - 1);
      for await (const lines of this.files.expand(page)) {
        yield lines.filter((line) => line.startsWith(prefix)).map(decodeHostLine);
      }
      if (page.length < PAGE) return;
    }
  }
}
