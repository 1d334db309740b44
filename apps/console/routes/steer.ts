import * as z from 'zod';
import { CHANGEABLE_OPTIONS, maskSecrets, settingsOf, upgradedOptions, values } from '../../../libs/config/index.ts';
import { addSeeds, changeOptions, explain, givenSeeds, retryFailures } from '../../../libs/control/index.ts';
import type { CrawlState } from '../../../libs/frontier/index.ts';
import { storeSeeds, throwIfDamaged } from '../../../libs/storage/index.ts';
import { checkedOptions } from '../crawl-request.ts';
import type { Crawls } from '../crawls.ts';
import { refuseIfAny } from '../http-error.ts';
import { mayOpenPrivateHost, seedProblems } from '../option-allow-list.ts';
import * as schemas from '../schemas.ts';
import { type ApiRoute, route } from './route.ts';
import { spellingsOf, typedUrl } from './url.ts';

const written = z.record(z.string(), z.unknown());
const optionsSchema = z.object({ options: written, changeable: z.string().array() });

async function optionsOf(crawls: Crawls, name: string) {
  const { options } = await crawls.snapshot(name);
  return { options: maskSecrets(upgradedOptions(options)), changeable: CHANGEABLE_OPTIONS };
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
    output: optionsSchema,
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
    output: z.object({ deleted: z.string() }),
    handle: ({ name }, { runs }) => runs.remove(name).then(() => ({ deleted: name })),
  }),
  route({
    id: 'addSeeds',
    method: 'post',
    path: '/crawls/:name/seeds',
    summary: 'Add seeds. A finished crawl goes on.',
    input: z.strictObject({ seeds: z.string().array().min(1, 'Give a URL to add') }),
    output: z.object({ added: z.number() }),
    async handle({ name, input }, { crawls, runs, setup }) {
      refuseIfAny(seedProblems(input.seeds, setup));
      const sources = { ...input, seedsFile: undefined, seedsColumn: undefined };
      const seeds = await givenSeeds(sources, setup.log, mayOpenPrivateHost(setup));
      if (seeds) await storeSeeds(await crawls.folder(name), seeds.rows);
      return { added: await runs.steer(name, addSeeds) };
    },
  }),
  route({
    id: 'options',
    method: 'get',
    path: '/crawls/:name/options',
    summary: 'The options that the crawl runs under, secrets masked, and which of them can change.',
    output: optionsSchema,
    handle: ({ name }, { crawls }) => optionsOf(crawls, name),
  }),
  route({
    id: 'changeOptions',
    method: 'patch',
    path: '/crawls/:name/options',
    summary: 'Change the pace, the limits or the order. A raised limit lets a finished crawl go on.',
    input: z.strictObject({ options: written }),
    output: optionsSchema,
    async handle({ name, input }, { crawls, runs, setup }) {
      const fixed = Object.keys(input.options).filter((key) => !CHANGEABLE_OPTIONS.some((each) => each === key));
      refuseIfAny(
        fixed.map((field) => ({
          field,
          message: `${field} cannot change. What can: ${CHANGEABLE_OPTIONS.join(', ')}.`,
        })),
      );
      const options = await checkedOptions(input.options, setup);
      await runs.steer(name, (crawl, folder) => changeOptions(crawl, folder, options));
      return optionsOf(crawls, name);
    },
  }),
  route({
    id: 'retry',
    method: 'post',
    path: '/crawls/:name/retry',
    summary: 'Queue failed URLs again: all, or those with these reasons and hosts.',
    input: z.strictObject({ reason: z.string().array().default([]), host: z.string().array().default([]) }),
    output: z.object({ queued: z.number() }),
    handle: async ({ name, input }, { runs }) => ({
      queued: await runs.steer(name, (crawl, folder) => retryFailures(crawl, input, folder)),
    }),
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
      const answers = await crawls.ask(name, `why ${input.url}`, async (crawl) => {
        const found = await Promise.all(urls.map((url) => explain(crawl, folder, url)));
        // Its line may be one that cannot be read.
        if (found.every(({ outcome }) => outcome === 'never-met')) throwIfDamaged(folder);
        return found;
      });
      return answers.find(({ outcome }) => outcome !== 'never-met') ?? { url: urls[0], outcome: 'never-met' as const };
    },
  }),
];
