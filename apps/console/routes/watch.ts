import * as z from 'zod';
import { messageOf } from '../../../libs/base/index.ts';
import { settingsOf, storedOptions, values } from '../../../libs/config/index.ts';
import { type CrawlHandle, hostStatus } from '../../../libs/control/index.ts';
import { FAIL_REASONS, SKIP_REASONS } from '../../../libs/model/index.ts';
import type { CrawlFolder } from '../../../libs/storage/index.ts';
import type { Crawls } from '../crawls.ts';
import { failuresOf } from '../failures.ts';
import * as schemas from '../schemas.ts';
import { type ConsoleServices, limit, paging, readingAll, route } from './route.ts';

/** One crawl's trouble does not hide the others. */
export async function crawlsWithStatus(crawls: Crawls) {
  const listed = (name: string) =>
    crawls.status(name).then(
      (status) => ({ name, status, problem: null }),
      (error: unknown) => ({ name, status: null, problem: messageOf(error) }),
    );
  return Promise.all((await crawls.names()).map(listed));
}

export function indexStateOf(
  { reader, polls, setup }: ConsoleServices,
  folder: CrawlFolder,
): Promise<schemas.ApiIndex> {
  return polls.answer(folder, 'index', async () => {
    const enabled = !settingsOf((await storedOptions(folder)) ?? {}).noIndex;
    return { enabled, ...(await reader.ask(folder, 'lag', { enabled, opensearch: setup.machine.opensearch })) };
  });
}

const reasonIn = (reasons: object) => z.enum(Object.keys(reasons));
const hostQuery = z.strictObject({ ...paging, host: z.string().optional().describe('This host alone.') });
const failureQuery = z.strictObject({ ...paging, reason: reasonIn(FAIL_REASONS).optional() });

async function hostsOf({ inspection, processes }: CrawlHandle, { host, limit, offset }: z.output<typeof hostQuery>) {
  const states = host ? [await inspection.host(values.parseHost(host))] : await inspection.hosts(limit, offset);
  const [snapshot, alive] = await Promise.all([inspection.snapshot(), processes.alive()]);
  return states.filter(({ queued, turns }) => queued + turns > 0).map((state) => hostStatus(state, snapshot, alive));
}

export const WATCH_ROUTES = [
  route({
    id: 'list',
    method: 'get',
    path: '/crawls',
    summary: 'Every crawl, with its status.',
    output: schemas.listed.array(),
    handle: (_, { crawls }) => crawlsWithStatus(crawls),
  }),
  route({
    id: 'status',
    method: 'get',
    path: '/crawls/:name',
    summary: 'What weft status --json prints.',
    output: schemas.status,
    handle: ({ name }, { crawls }) => crawls.status(name),
  }),
  route({
    id: 'history',
    method: 'get',
    path: '/crawls/:name/history',
    summary: 'Rates and the size of the queue over time.',
    output: schemas.point.array(),
    async handle({ name }, { crawls, history, reader, polls }) {
      const folder = await crawls.folder(name);
      return history.points(folder, (until) =>
        polls.answer(folder, 'past', () => reader.ask(folder, 'past', { until })),
      );
    },
  }),
  route({
    id: 'hosts',
    method: 'get',
    path: '/crawls/:name/hosts',
    summary: 'The hosts that have URLs waiting, longest queue first.',
    input: hostQuery,
    output: schemas.host.array(),
    handle: ({ name, input }, { crawls }) =>
      crawls.ask(name, `hosts ${JSON.stringify(input)}`, (crawl) => hostsOf(crawl, input)),
  }),
  route({
    id: 'recent',
    method: 'get',
    path: '/crawls/:name/recent',
    summary: 'The latest pages, newest first.',
    input: z.strictObject({ limit: limit(20, 200) }),
    output: schemas.record.array(),
    async handle({ name, input }, { crawls, reader, polls }) {
      const folder = await crawls.folder(name);
      return polls.answer(folder, `recent ${input.limit}`, () => reader.ask(folder, 'recent', input));
    },
  }),
  route({
    id: 'failures',
    method: 'get',
    path: '/crawls/:name/failures',
    summary: 'The URLs that failed, in their order.',
    input: failureQuery,
    output: schemas.failure.array(),
    handle: ({ name, input }, { crawls }) =>
      crawls.ask(name, `failures ${JSON.stringify(input)}`, async (crawl) =>
        failuresOf(crawl, await crawls.findFolder(name), input),
      ),
  }),
  route({
    id: 'skips',
    method: 'get',
    path: '/crawls/:name/skips',
    summary: 'The URLs that were skipped for a reason.',
    input: z.strictObject({ ...paging, reason: reasonIn(SKIP_REASONS) }),
    output: schemas.record.array(),
    handle: readingAll('skips'),
  }),
  route({
    id: 'damage',
    method: 'get',
    path: '/crawls/:name/damage',
    summary: 'What is damaged in the page logs. It reads them whole.',
    output: schemas.damage,
    async handle({ name }, { crawls, reader, polls }) {
      const folder = await crawls.folder(name);
      const freshness = await crawls.freshness(name);
      return polls.answer(folder, 'damage', () => reader.ask(folder, 'damage', freshness));
    },
  }),
  route({
    id: 'index',
    method: 'get',
    path: '/crawls/:name/index',
    summary: 'How far the index is behind.',
    output: schemas.index,
    handle: async ({ name }, services) => indexStateOf(services, await services.crawls.folder(name)),
  }),
];
