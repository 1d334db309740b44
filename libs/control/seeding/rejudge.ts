// Judges again what the page log says was refused or only link-checked, under the scope and the limits of today.

import type { Settings } from '../../config/index.ts';
import { type CheckedUrl, Frontier } from '../../frontier/index.ts';
import { type Candidate, entryOf, fingerprint, type QueueEntry } from '../../model/index.ts';
import { Admission } from '../../pipeline/index.ts';
import { scopeRules } from '../../scope/index.ts';
import { type CrawlFolder, type LogLine, LogView, readRecords, seedRows } from '../../storage/index.ts';
import type { CrawlHandle } from '../crawl.ts';
import { batched, type FeedBatch } from './batch.ts';

/** The reasons that a new seed or another option can lift. */
const LIFTABLE_REASONS: ReadonlySet<LogLine['reason']> = new Set([
  'out-of-scope',
  'excluded',
  'not-included',
  'max-depth',
  'seed-limit',
  'page-limit',
] as const);

/** Every line counts, since a URL that was refused on several pages may get in from only one of them. */
async function* liftableRefusals(folder: CrawlFolder): AsyncGenerator<Candidate> {
  for await (const { lines } of (await LogView.of(folder)).read({ kinds: ['refusal'] })) {
    for (const { line } of lines) {
      const { refusedFor, isInSitemap } = line.link ?? {};
      if (LIFTABLE_REASONS.has(line.reason) && !refusedFor) yield { ...entryOf(line), isInSitemap };
    }
  }
}

async function* admittedNow(folder: CrawlFolder, admission: Admission): AsyncGenerator<FeedBatch> {
  for await (const candidates of batched(liftableRefusals(folder)))
    yield { entries: await admission.readmit(candidates) };
}

async function* checkLines(folder: CrawlFolder): AsyncGenerator<LogLine> {
  for await (const line of readRecords(folder)) if (line.external) yield line;
}

/** By fingerprint: the seeds, and the URLs that a check has found them to redirect to. */
async function seedEntries(folder: CrawlFolder): Promise<Map<string, QueueEntry>> {
  const redirects = new Map<string, string>();
  for await (const { key, location } of checkLines(folder)) if (location) redirects.set(key, location);
  const entries = new Map<string, QueueEntry>();
  for await (const { url: seed } of seedRows(folder)) {
    if (!seed) continue;
    let entry: QueueEntry = { url: seed, depth: 0, via: null, anchor: null, seed, kind: 'seed' };
    for (let key = fingerprint(seed); !entries.has(key); key = fingerprint(entry.url)) {
      entries.set(key, entry);
      const location = redirects.get(key);
      if (location) entry = { ...entry, url: location, via: entry.url, chain: [...(entry.chain ?? []), key] };
    }
  }
  return entries;
}

async function* checksNowPages(folder: CrawlFolder, admission: Admission): AsyncGenerator<FeedBatch> {
  const seeds = await seedEntries(folder);
  for await (const lines of batched(checkLines(folder))) {
    const entries = await admission.promoteChecks(lines.map((line) => seeds.get(line.key) ?? entryOf(line)));
    const checked = lines.flatMap((record, at): CheckedUrl[] => {
      const entry = entries[at];
      return entry && entry.kind !== 'check' ? [{ entry, record }] : [];
    });
    yield { checked };
  }
}

export async function* rejudgedBatches(
  crawl: CrawlHandle,
  folder: CrawlFolder,
  settings: Settings,
): AsyncGenerator<FeedBatch> {
  const frontier = new Frontier(crawl.partitions);
  try {
    const admission = new Admission(settings, scopeRules(settings), frontier);
    yield* admittedNow(folder, admission);
    if (settings.external === 'check') yield* checksNowPages(folder, admission);
  } finally {
    await frontier.close();
  }
}
