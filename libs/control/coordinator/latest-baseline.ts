// `--baseline latest`: the last finished crawl of a series.
import { UsageError } from '../../base/index.ts';
import { type CrawlOptions, settingsOf, storedOptions } from '../../config/index.ts';
import { CrawlFolder, endingOf, seedRows } from '../../storage/index.ts';
import { type Backends, crawlNames } from '../locate.ts';
import { datedName } from './baseline.ts';

const LATEST = 'latest';

interface Candidate {
  readonly folder: CrawlFolder;
  readonly firstSeed: string | undefined;
}

/** What `site`, `site-2` and `site-2026-01-31` have in common. */
const seriesOf = (name: string): string => name.replace(/\d{4}-\d\d-\d\d/, '').replace(/[\d_-]+$/, '');

async function firstSeedOf(folder: CrawlFolder): Promise<string | undefined> {
  for await (const { url } of seedRows(folder)) if (url) return url;
  return undefined;
}

/** Newest first. */
async function finishedCrawls(folders: readonly CrawlFolder[]): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  for (const folder of folders) {
    if (await endingOf(folder)) candidates.push({ folder, firstSeed: await firstSeedOf(folder) });
  }
  return candidates.sort((a, b) => b.folder.createdAt.localeCompare(a.folder.createdAt));
}

function chooseSeries(crawls: Candidate[], name: string | undefined, firstSeed: string | undefined): Candidate[] {
  if (name !== undefined) return crawls.filter(({ folder }) => seriesOf(folder.name) === seriesOf(name));
  if (firstSeed !== undefined) return crawls.filter((crawl) => crawl.firstSeed === firstSeed);
  if (crawls.every((crawl) => crawl.firstSeed === crawls[0]?.firstSeed)) return crawls;
  throw new UsageError(
    "There are crawls of several sites. Say which series --baseline latest means: give a seed, or --name 'site-{date}'.",
  );
}

/**
 * The given options with a crawl's name in place of `latest`, or with no baseline for the first crawl of a series.
 * A crawl that is resumed keeps the baseline that it has, and one that is really called `latest` is meant as such.
 */
export async function withLatestBaseline(
  { given, data, store, fresh }: Backends & { readonly given: CrawlOptions; readonly fresh?: string | undefined },
  firstSeed: string | undefined,
): Promise<CrawlOptions> {
  const { baseline, ...others } = given;
  const names = baseline === LATEST ? await crawlNames({ data, store, redis: undefined }) : [];
  if (baseline !== LATEST || names.includes(LATEST)) return given;
  const found = await Promise.all(names.map((each) => CrawlFolder.find(data, each, store).catch(() => undefined)));
  const folders = found.filter((folder) => folder !== undefined);
  const givenName = settingsOf(given).name;
  const series = chooseSeries(await finishedCrawls(folders), givenName, firstSeed);
  const seed = firstSeed ?? series[0]?.firstSeed;
  const name = givenName ?? (seed && datedName(seed));
  const resumed = fresh ? undefined : folders.find((folder) => folder.name === name);
  const stored = resumed && (await storedOptions(resumed));
  const earlier = stored ? stored.baseline : series.find(({ folder }) => folder.name !== name)?.folder.name;
  if (earlier !== undefined) return { ...others, name, baseline: earlier };
  if (!stored && firstSeed === undefined) {
    throw new UsageError(
      `--baseline latest finds no finished crawl of this series in ${data}. Give a URL to start one.`,
    );
  }
  const { revisit, ...ofFirstCrawl } = others;
  return { ...ofFirstCrawl, name };
}
