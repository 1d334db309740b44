import { hash } from 'node:crypto';
import { KeyTable } from '../../base/tables/index.ts';
import type { PageRecord } from '../../model/index.ts';
import type { CrawlFolder, LogLine } from '../../storage/index.ts';
import { hasDamage, readRecords } from '../../storage/index.ts';

export interface Difference {
  /** `unknown`: the later crawl failed on the page, skipped it or never asked for it. */
  readonly change: 'added' | 'changed' | 'gone' | 'unknown';
  readonly url: string;
  readonly key: string;
  /** The later crawl's record of a page that was added or changed. */
  readonly after?: LogLine;
}

// The table of earlier pages holds each one's content hash, until the later crawl's record replaces it by one of these.
/** The later crawl found the page, or found it gone. */
const SETTLED = 0n;
/** The later crawl met the page, and got no clear answer. */
const IN_DOUBT = 2n;

/** 0 where the page was not fetched for its own sake. */
const statusOf = ({ outcome, status, external }: PageRecord): number =>
  (outcome === 'fetched' && !external && status) || 0;

const isPresent = (record: PageRecord): boolean => statusOf(record) >= 200 && statusOf(record) < 300;

function isGone(record: PageRecord): boolean {
  const status = statusOf(record);
  return status >= 300 && status < 500 && (status >= 400 || record.location !== null);
}

/** Always odd, so that it cannot be taken for SETTLED or IN_DOUBT. */
const contentHashOf = ({ contentDigest, digest }: PageRecord): bigint =>
  hash('sha256', contentDigest ?? digest ?? '', 'buffer').readBigInt64BE() | 1n;

/**
 * Each page that differs, once: in the later crawl's order, and then those that it has no answer for. With `foundAll`,
 * a page that it never met is gone.
 */
export async function* diffCrawls(
  earlier: CrawlFolder,
  later: CrawlFolder,
  foundAll = false,
): AsyncGenerator<Difference> {
  const pages = new KeyTable();
  for await (const line of readRecords(earlier)) if (isPresent(line)) pages.set(BigInt(line.key), contentHashOf(line));
  for await (const line of readRecords(later, { refusals: true })) {
    const { url, key } = line;
    const before = pages.get(BigInt(line.key));
    if (before === undefined) {
      if (isPresent(line)) yield { change: 'added', url, key, after: line };
    } else if (isPresent(line) || isGone(line)) {
      pages.set(BigInt(line.key), SETTLED);
      if (isGone(line)) yield { change: 'gone', url, key };
      else if (contentHashOf(line) !== before) yield { change: 'changed', url, key, after: line };
    } else pages.set(BigInt(line.key), IN_DOUBT);
  }
  const neverMetIsGone = foundAll && !hasDamage(later);
  for await (const { key, url } of readRecords(earlier)) {
    const left = pages.get(BigInt(key)) ?? SETTLED;
    if (left !== SETTLED) yield { change: neverMetIsGone && left !== IN_DOUBT ? 'gone' : 'unknown', url, key };
  }
}
