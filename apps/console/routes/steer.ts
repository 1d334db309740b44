import { hash } from 'node:crypto';
import * as z from 'zod';
import { CHANGEABLE_OPTIONS, maskSecrets, settingsOf, upgradedOptions, values } from '../../../libs/config/index.ts';
import {
  addSeeds,
  changeOptions,
  explain,
  explainAtRest,
  givenSeeds,
  limitReached,
  retryFailures,
} from '../../../libs/control/index.ts';
import type { CrawlState, Snapshot } from '../../../libs/frontier/index.ts';
import { dependantsOf, storeSeeds, throwIfDamaged } from '../../../libs/storage/index.ts';
import { checkWritten } from '../crawl-request.ts';
import type { Crawls } from '../crawls.ts';
import { HttpError, refuseIfAny } from '../http-error.ts';
import { mayOpenPrivateHost, seedProblems } from '../option-allow-list.ts';
import * as schemas from '../schemas.ts';
import { type ApiRoute, type ConsoleServices, route } from './route.ts';
import { bestSpelling, spellingsOf, typedUrl } from './url.ts';

const written = z.record(z.string(), z.unknown());
const limit = schemas.limit.optional();
const dependants = z
  .string()
  .array()
  .describe('The crawls that have it as a baseline, and need it for their unchanged pages.');

const shownOptions = ({ options }: Snapshot) => maskSecrets(upgradedOptions(options));

/** Redis's own revision also grows with a retry or new seeds, which are no reason to refuse a change. */
const revisionOf = (snapshot: Snapshot): string => hash('sha256', JSON.stringify(shownOptions(snapshot))).slice(0, 16);

function limitOf(snapshot: Snapshot): { limit?: schemas.ApiLimit } {
  const limit = snapshot.counts.queued ? limitReached(snapshot) : null;
  return limit ? { limit } : {};
}

async function optionsOf(crawls: Crawls, name: string) {
  const snapshot = await crawls.snapshot(name);
  const revision = revisionOf(snapshot);
  return { options: shownOptions(snapshot), changeable: CHANGEABLE_OPTIONS, revision, ...limitOf(snapshot) };
}

async function dependantsOfCrawl(name: string, { crawls, setup }: ConsoleServices): Promise<string[]> {
  await crawls.mustExist(name);
  const folder = await crawls.findFolder(name);
  return folder ? dependantsOf(setup.machine.data, folder) : [];
}

const stateRoute = (verb: string, summary: string, state: CrawlState, from: readonly CrawlState[]): ApiRoute =>
  route({
    id: verb,
    method: 'post',
    path: `/crawls/:name/${verb}`,
    summary,
    output: schemas.status,
    async handle({ name }, { crawls }) {
      await crawls.halt(name, { state, from });
      return crawls.status(name);
    },
  });

const blockRoute = (method: 'post' | 'delete', id: string, summary: string): ApiRoute =>
  route({
    id,
    method,
    path: '/crawls/:name/blocked/:host',
    summary,
    output: schemas.options,
    async handle({ name, context }, { crawls, runs }) {
      const host = values.parseHost(context.req.param('host') ?? '');
      await runs.steer(name, async (crawl, folder) => {
        const others = settingsOf((await crawl.inspection.snapshot()).options).block.filter(
          (blocked) => blocked !== host,
        );
        await changeOptions(crawl, folder, { block: method === 'post' ? [...others, host] : others });
      });
      return optionsOf(crawls, name);
    },
  });

export const STEER_ROUTES = [
  stateRoute('pause', 'Halt all fetching.', 'paused', ['running']),
  stateRoute('stop', 'End the crawl gently, to be resumed later.', 'stopped', ['running', 'paused']),
  route({
    id: 'resume',
    method: 'post',
    path: '/crawls/:name/resume',
    summary: 'Let a paused or stopped crawl go on.',
    output: schemas.status,
    handle: ({ name }, { crawls, runs }) => runs.resume(name).then(() => crawls.status(name)),
  }),
  route({
    id: 'delete',
    method: 'delete',
    path: '/crawls/:name',
    summary: 'Delete the crawl: its folder and its keys.',
    output: z.object({ deleted: z.string(), dependants: dependants.optional() }),
    async handle({ name }, services) {
      const dependants = await dependantsOfCrawl(name, services);
      await services.runs.remove(name);
      return { deleted: name, ...(dependants.length > 0 && { dependants }) };
    },
  }),
  route({
    id: 'dependants',
    method: 'get',
    path: '/crawls/:name/dependants',
    summary: 'The crawls that would lose pages if this one were deleted.',
    output: dependants,
    handle: ({ name }, services) => dependantsOfCrawl(name, services),
  }),
  route({
    id: 'addSeeds',
    method: 'post',
    path: '/crawls/:name/seeds',
    summary: 'Add seeds. A finished crawl goes on.',
    input: z.strictObject({ seeds: z.string().array().min(1, 'Give a URL to add') }),
    output: z.object({ added: z.number(), limit }),
    async handle({ name, input }, { crawls, runs, setup }) {
      refuseIfAny(seedProblems(input.seeds, setup));
      const { render } = settingsOf((await crawls.snapshot(name)).options);
      const sources = { ...input, seedsFile: undefined, seedsColumn: undefined, render };
      const seeds = await givenSeeds(sources, setup.log, mayOpenPrivateHost(setup));
      if (seeds) await storeSeeds(await crawls.folder(name), seeds.rows);
      return runs.steer(name, async (crawl, folder) => ({
        added: await addSeeds(crawl, folder),
        ...limitOf(await crawl.inspection.snapshot()),
      }));
    },
  }),
  route({
    id: 'options',
    method: 'get',
    path: '/crawls/:name/options',
    summary: 'The options that the crawl runs under, secrets masked, and which of them can change.',
    output: schemas.options,
    handle: ({ name }, { crawls }) => optionsOf(crawls, name),
  }),
  route({
    id: 'changeOptions',
    method: 'patch',
    path: '/crawls/:name/options',
    summary: 'Change the pace, the limits or the order. A raised limit lets a finished crawl go on.',
    input: z.strictObject({
      options: written,
      revision: z.string().optional().describe('Refuse the change unless the options still have this revision.'),
    }),
    output: schemas.options,
    async handle({ name, input }, { crawls, runs, setup }) {
      const fixed = Object.keys(input.options).filter((key) => !CHANGEABLE_OPTIONS.some((each) => each === key));
      refuseIfAny(
        fixed.map((field) => ({
          field,
          message: `${field} cannot change. What can: ${CHANGEABLE_OPTIONS.join(', ')}.`,
        })),
      );
      const { options } = await checkWritten(input.options, setup);
      await runs.steer(name, async (crawl, folder) => {
        if (input.revision !== undefined && input.revision !== revisionOf(await crawl.inspection.snapshot()))
          throw new HttpError(409, 'The options were changed elsewhere meanwhile. Look at them, and try again.');
        await changeOptions(crawl, folder, options);
      });
      return optionsOf(crawls, name);
    },
  }),
  route({
    id: 'retry',
    method: 'post',
    path: '/crawls/:name/retry',
    summary: 'Queue failed URLs again: all, or those with these reasons and hosts.',
    input: z.strictObject({ reason: z.string().array().default([]), host: z.string().array().default([]) }),
    output: z.object({ queued: z.number(), limit }),
    handle: ({ name, input }, { runs }) =>
      runs.steer(name, async (crawl, folder) => ({
        queued: await retryFailures(crawl, input, folder),
        ...limitOf(await crawl.inspection.snapshot()),
      })),
  }),
  blockRoute('post', 'block', "Skip a host's URLs, also those that already wait."),
  blockRoute('delete', 'unblock', 'Stop skipping a host.'),
  route({
    id: 'why',
    method: 'get',
    path: '/crawls/:name/why',
    summary: 'What became of a URL.',
    input: z.strictObject({ url: typedUrl }),
    output: schemas.why,
    async handle({ name, input }, { crawls }) {
      const urls = spellingsOf(input.url);
      const folder = await crawls.folder(name);
      const atRest = await Promise.all(urls.map((url) => explainAtRest(folder, [url])));
      const answers = atRest.every((answer) => answer !== undefined)
        ? atRest
        : await crawls.ask(name, `why ${input.url}`, (crawl) =>
            Promise.all(urls.map((url) => explain(crawl, folder, url))),
          );
      // Its line may be one that cannot be read.
      if (answers.every(({ outcome }) => outcome === 'never-met')) throwIfDamaged(folder);
      return bestSpelling(answers, (answer) => answer) ?? { url: urls[0], outcome: 'never-met' as const };
    },
  }),
];
