import { UsageError } from '../../base/index.ts';
import { type CrawlOptions, checkName, nameFromHost, settingsOf, storedOptions } from '../../config/index.ts';
import { hostOf } from '../../model/index.ts';
import { type CrawlFolder, openFolder, seedRows } from '../../storage/index.ts';
import type { Backends } from '../locate.ts';
import type { GivenSeeds } from '../seeding/given.ts';

/** The earlier crawl that --baseline names, and what a new one takes from it when it is given nothing else. */
export interface Baseline {
  readonly folder: CrawlFolder;
  readonly options: CrawlOptions;
  seeds(): Promise<GivenSeeds | undefined>;
  nameFor(seeds: GivenSeeds | undefined): string;
}

/** The name of a crawl that has a baseline and was given none. */
export const datedName = (firstSeed: string): string =>
  checkName(`${nameFromHost(hostOf(firstSeed)).slice(0, 69)}-{date}`);

export async function openBaseline({
  given,
  data,
  store,
}: Backends & { readonly given: CrawlOptions }): Promise<Baseline | undefined> {
  const { baseline, name } = settingsOf(given);
  if (baseline === undefined) return undefined;
  const folder = await openFolder(data, baseline, store);
  // Leave to change a site, a webhook and --recrawl are given for one crawl and are not handed on.
  const { revisit, followActions, webhook, recrawl, ...options } = (await storedOptions(folder)) ?? {};
  return {
    folder,
    options,
    async seeds() {
      for await (const { url } of seedRows(folder)) if (url) return { first: url, rows: seedRows(folder) };
      return undefined;
    },
    nameFor(seeds) {
      const chosen = name ?? datedName(seeds?.first ?? '');
      if (chosen === baseline)
        throw new UsageError(`--baseline makes a new crawl. Give it another --name than ${baseline}.`);
      return chosen;
    },
  };
}
