// The whole cluster for Prometheus. No label holds a host or a URL, so the series stay few however large a crawl is.
import { Counter, Gauge, Registry } from 'prom-client';
import { VERSION } from '../../libs/config/index.ts';
import type { Status } from '../../libs/control/index.ts';
import type { ConsoleServices } from './routes/route.ts';
import { crawlsWithStatus, indexStateOf } from './routes/watch.ts';

type Reading = Status & { readonly lagBytes: number | undefined };

interface Metric {
  readonly help: string;
  /** With a label, `read` gives a number for each of its values. */
  readonly label?: string;
  read(crawl: Reading): number | Readonly<Record<string, number>> | undefined;
}

const countsBy = (words: readonly string[], count: (word: string) => number): Record<string, number> =>
  Object.fromEntries(words.map((word) => [word, count(word)]));

/** Only what never falls is a counter: a retry takes URLs out of the failed ones. */
export const METRICS: Readonly<Record<string, Metric>> = {
  weft_crawl_state: {
    help: '1 for the state that the crawl is in.',
    label: 'state',
    read: ({ state }) => countsBy(['running', 'paused', 'stopped', 'finished'], (word) => Number(word === state)),
  },
  weft_fetched_total: { help: 'URLs fetched.', read: ({ fetched }) => fetched },
  weft_fetched_bytes_total: { help: 'Bytes of the bodies fetched.', read: ({ bytes }) => bytes },
  weft_answered_4xx_total: { help: 'Fetched URLs that answered 4xx.', read: ({ answered4xx }) => answered4xx },
  weft_running_seconds_total: { help: 'How long the crawl has run.', read: ({ elapsedMs }) => elapsedMs / 1000 },
  weft_urls: {
    help: 'URLs that are queued, active, failed or skipped.',
    label: 'state',
    read: ({ queued, active, failed, skipped }) => ({ queued, active, failed, skipped }),
  },
  weft_failed_urls: { help: 'Failed URLs by reason.', label: 'reason', read: ({ reasons }) => reasons.failed },
  weft_skipped_urls: { help: 'Skipped URLs by reason.', label: 'reason', read: ({ reasons }) => reasons.skipped },
  weft_revisits_total: {
    help: 'Revisits of a continuous crawl, by what they found.',
    label: 'found',
    read: ({ recrawl }) => recrawl?.found,
  },
  weft_changes_total: {
    help: 'Pages that were added, changed or are gone.',
    label: 'change',
    read: ({ recrawl }) => recrawl?.changes,
  },
  weft_scheduled_urls: { help: 'URLs that will be visited again.', read: ({ recrawl }) => recrawl?.scheduled },
  weft_overdue_urls: { help: 'Scheduled URLs whose time has come.', read: ({ recrawl }) => recrawl?.overdue },
  weft_waiting_hosts: { help: 'Hosts that have URLs waiting.', read: ({ hostsWaiting }) => hostsWaiting },
  weft_pages_per_second: { help: "The sum of the workers' rates.", read: ({ pagesPerSecond }) => pagesPerSecond },
  weft_processes: {
    help: 'Live processes that serve the crawl.',
    label: 'role',
    read: ({ processes }) =>
      countsBy(['coordinator', 'worker', 'indexer'], (word) => processes.filter(({ role }) => role === word).length),
  },
  weft_index_lag_bytes: {
    help: "Bytes of the crawl's records (its log/ folder) that are not indexed yet.",
    read: ({ lagBytes }) => lagBytes,
  },
};

async function lagOf(services: ConsoleServices, name: string): Promise<number | undefined> {
  const { enabled, lagBytes } = await indexStateOf(services, await services.crawls.folder(name));
  return enabled ? lagBytes : undefined;
}

export async function scrape(services: ConsoleServices): Promise<Response> {
  const registry = new Registry();
  const registers = [registry];
  const crawls = await crawlsWithStatus(services.crawls).catch(() => undefined);
  const readings = await Promise.all(
    (crawls ?? [])
      .flatMap(({ status }) => status ?? [])
      .map(async (status) => ({ ...status, lagBytes: await lagOf(services, status.name).catch(() => undefined) })),
  );
  const help = '1 if the crawls could be read, and 0 while Redis is away.';
  new Gauge({ name: 'weft_up', help, labelNames: ['version'], registers }).set({ version: VERSION }, crawls ? 1 : 0);
  for (const [name, { help, label, read }] of Object.entries(METRICS)) {
    const settings = { name, help, registers, labelNames: label ? ['crawl', label] : ['crawl'] };
    const metric = name.endsWith('_total') ? new Counter(settings) : new Gauge(settings);
    for (const reading of readings) {
      const crawl = reading.name;
      const value = read(reading);
      if (typeof value === 'number') metric.inc({ crawl }, value);
      else for (const [word, count] of Object.entries(value ?? {})) metric.inc({ crawl, [label ?? '']: word }, count);
    }
  }
  return new Response(await registry.metrics(), { headers: { 'content-type': registry.contentType } });
}
