import type { LogLine } from '../archive/capture.ts';
import type { CrawlFolder } from '../folder/index.ts';
import { listLogs, readLog, readVoid } from './read.ts';

/** Each fingerprint's highest rank, in typed arrays: 16 bytes a cell, where a Map takes over 100 and ends at 16 million. */
class Ranks {
  private keys = new BigInt64Array(1024);
  private ranks = new Float64Array(1024);
  private size = 0;

  private cellOf(key: bigint): number {
    const mask = this.keys.length - 1;
    let cell = Number(BigInt.asUintN(31, key)) & mask;
    while (this.ranks[cell] !== 0 && this.keys[cell] !== key) cell = (cell + 1) & mask;
    return cell;
  }

  raise(key: bigint, rank: number): void {
    const cell = this.cellOf(key);
    const held = this.ranks[cell] ?? 0;
    this.keys[cell] = key;
    this.ranks[cell] = Math.max(held, rank);
    if (held === 0 && ++this.size > this.keys.length * 0.75) this.grow();
  }

  /** True once for each key: for the first line that has its highest rank. */
  take(key: bigint, rank: number): boolean {
    const cell = this.cellOf(key);
    if (this.ranks[cell] !== rank) return false;
    this.ranks[cell] = -1;
    return true;
  }

  private grow(): void {
    const { keys, ranks } = this;
    this.keys = new BigInt64Array(keys.length * 2);
    this.ranks = new Float64Array(keys.length * 2);
    this.size = 0;
    for (const [cell, rank] of ranks.entries()) if (rank !== 0) this.raise(keys[cell] ?? 0n, rank);
  }
}

/** A later lease wins. A refusal never hides what a lease did, and among refusals the first one, which was counted, wins. */
const rankOf = (line: LogLine): number => (line.kind === 'refusal' ? 1 / (1 + line.leasedAt) : 2 + line.leasedAt);

/**
 * Each URL's latest line, once, without those of void leases: the pages, and with `refusals` the links that were never
 * queued. It reads the logs as they stood at the start, so it is safe beside a running crawl.
 */
export async function* readRecords(folder: CrawlFolder, { refusals = false } = {}): AsyncGenerator<LogLine> {
  const logs = await listLogs(folder);
  const voided = await readVoid(folder);
  async function* batches(): AsyncGenerator<LogLine[]> {
    for (const { file, size } of logs) {
      for await (const batch of readLog(folder, file, 0, size)) {
        yield batch
          .map(({ line }) => line)
          .filter(({ kind, lease }) => kind !== 'robots' && (refusals || kind !== 'refusal') && !voided.has(lease));
      }
    }
  }
  const ranks = new Ranks();
  for await (const batch of batches()) for (const line of batch) ranks.raise(BigInt(line.key), rankOf(line));
  for await (const batch of batches()) {
    for (const line of batch) if (ranks.take(BigInt(line.key), rankOf(line)) && line.kind !== 'sitemap') yield line;
  }
}

/** The line that counts for one fingerprint, of whatever kind. */
export async function findRecord(folder: CrawlFolder, key: string): Promise<LogLine | undefined> {
  const voided = await readVoid(folder);
  let best: LogLine | undefined;
  for (const { file, size } of await listLogs(folder)) {
    for await (const batch of readLog(folder, file, 0, size, `"key":"${key}"`)) {
      for (const { line } of batch) {
        if (line.key === key && !voided.has(line.lease) && (!best || rankOf(line) > rankOf(best))) best = line;
      }
    }
  }
  return best;
}
