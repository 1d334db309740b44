import { createInterface } from 'node:readline/promises';
import { formatTable, jsonLine, plural, sleep, UsageError, UserError } from '../../../libs/base/index.ts';
import { type CRAWL_OPTIONS, givenOptions, settingsOf } from '../../../libs/config/index.ts';
import {
  addSeeds,
  type CrawlHandle,
  changeExcludes,
  changeOptions,
  crawlNames,
  filesOf,
  givenSeeds,
  type LocatedCrawl,
  limitReached,
  PRIVATE_DIRECTORY,
  removeEverywhere,
  requireFolder,
  retryFailures,
  steerCrawl,
  withCrawl,
} from '../../../libs/control/index.ts';
import type { CrawlState } from '../../../libs/frontier/index.ts';
import { chooseName, dependantsOf, openFolder, storeSeeds } from '../../../libs/storage/index.ts';
import type { CommandAction, CommandContext } from '../command.ts';
import { type EXCLUDE_OPTIONS, type RETRY_OPTIONS, SET_OPTIONS } from '../command-options.ts';
import { commandLine, print } from '../output.ts';

/** How long `stop` waits for the work in hand before it leaves the processes to it. */
const STOP_WAIT_MS = 30_000;

/** How to get the crawl going, where nothing runs it. */
async function howToRun(
  { machine }: Pick<CommandContext, 'machine'>,
  { crawl, isIdle }: LocatedCrawl,
): Promise<string> {
  const snapshot = await crawl.inspection.snapshot();
  const { state, counts } = snapshot;
  const limit = counts.queued ? limitReached(snapshot) : null;
  if (limit) return ` It is at its limit, and fetches nothing until you raise --${limit}.`;
  const isServed = !isIdle && (await crawl.processes.alive()).some(({ role }) => role === 'worker');
  if (state === 'finished' || (state === 'running' && isServed)) return '';
  if (state === 'paused' && isServed) return ` It is paused: ${commandLine(machine, 'resume', crawl.name)}`;
  const whoRuns = isIdle || state !== 'running' ? 'Nothing runs it now' : 'Workers that serve every crawl take it up';
  return ` ${whoRuns}. To run it here: ${commandLine(machine, 'crawl', '--name', crawl.name)}`;
}

async function changeState(crawl: CrawlHandle, state: CrawlState, from: readonly CrawlState[]): Promise<string> {
  const changed = await crawl.steering.change({ state, from });
  return `${crawl.name} is ${changed.was === changed.state ? 'already ' : ''}${changed.state}.`;
}

export const pause: CommandAction = async ({ args: [name], machine }) =>
  print(`${await withCrawl(machine, name, ({ crawl }) => changeState(crawl, 'paused', ['running']))}\n`);

export const resume: CommandAction = async (context) => {
  const text = await steerCrawl(context.machine, context.args[0], async (located) => {
    const { crawl, folder, isIdle } = located;
    if (folder) await addSeeds(crawl, folder);
    const sentence = isIdle
      ? await changeState(crawl, 'stopped', ['paused'])
      : await changeState(crawl, 'running', ['paused', 'stopped']);
    return sentence + (await howToRun(context, located));
  });
  return print(`${text}\n`);
};

export const stop: CommandAction = async ({ args: [name], machine }) => {
  const text = await withCrawl(machine, name, async ({ crawl }) => {
    const sentence = await changeState(crawl, 'stopped', ['running', 'paused']);
    const deadline = performance.now() + STOP_WAIT_MS;
    // A private Redis ends with its crawl, and then there is nobody left to wait for.
    while ((await crawl.processes.alive().catch(() => [])).length > 0 && performance.now() < deadline) await sleep(50);
    return sentence;
  });
  return print(`${text}\n`);
};

export const add: CommandAction<Pick<typeof CRAWL_OPTIONS, 'seedsFile' | 'seedsColumn'>> = async (context) => {
  const {
    args: [name, ...urls],
    machine,
    options,
    log,
  } = context;
  const seeds = await givenSeeds({ seeds: urls, ...options }, log);
  if (!seeds) throw new UsageError('Give the URLs to add, or --seeds-file.');
  await storeSeeds(await openFolder(machine.data, name, machine.store), seeds.rows);
  return print(
    await steerCrawl(machine, name, async (located) => {
      const added = await addSeeds(located.crawl, requireFolder(located));
      return machine.json
        ? jsonLine({ added })
        : `Added ${plural(added, 'new seed')}.${await howToRun(context, located)}\n`;
    }),
  );
};

export const exclude: CommandAction<typeof EXCLUDE_OPTIONS> = async (context) => {
  const { args, machine, options } = context;
  const [name, ...patterns] = args;
  if (options.undo && patterns.length === 0) throw new UsageError('Give the patterns to take back.');
  const text = await steerCrawl(machine, name, async (located) => {
    const { crawl } = located;
    if (patterns.length === 0) {
      const listed = settingsOf((await crawl.inspection.snapshot()).options).exclude;
      return machine.json ? jsonLine({ exclude: listed }) : formatTable(listed.map((pattern) => [pattern]));
    }
    const wanted = options.undo ? { remove: patterns } : { add: patterns };
    const change = await changeExcludes(crawl, requireFolder(located), wanted);
    if (machine.json) return jsonLine(change);
    const done = options.undo
      ? `Queued ${plural(change.queued, 'excluded URL')}.`
      : `Dropped ${plural(change.dropped, 'URL')}.`;
    return `${done}${await howToRun(context, located)}\n`;
  });
  return print(text);
};

export const set: CommandAction = async (context) => {
  const { args, machine, flags } = context;
  const given = givenOptions(SET_OPTIONS, flags, {});
  if (Object.keys(given).length === 0) throw new UsageError('Give an option to change, such as --max-depth 5.');
  const text = await steerCrawl(machine, args[0], async (located) => {
    await changeOptions(located.crawl, requireFolder(located), given);
    const { queued = 0 } = (await located.crawl.inspection.snapshot()).counts;
    return `Changed. ${located.crawl.name} has ${plural(queued, 'URL')} waiting.${await howToRun(context, located)}\n`;
  });
  return print(text);
};

export const retry: CommandAction<typeof RETRY_OPTIONS> = async (context) => {
  const {
    args: [name],
    machine,
    options,
  } = context;
  return print(
    await steerCrawl(machine, name, async (located) => {
      const queued = await retryFailures(located.crawl, options, located.folder);
      return machine.json
        ? jsonLine({ queued })
        : `Queued ${plural(queued, 'failed URL')} again.${await howToRun(context, located)}\n`;
    }),
  );
};

async function confirm(question: string): Promise<void> {
  if (!process.stdin.isTTY) throw new UsageError(`${question} There is no terminal to ask on, so add --yes.`);
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await prompt.question(`${question} [y/N] `).catch(() => '');
  prompt.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new UserError('Nothing was deleted.');
}

export const remove: CommandAction = async ({ args: [given], machine, log }) => {
  const name = chooseName(given, await crawlNames(machine), machine.data);
  const folder = await filesOf(machine, name);
  const dependants = folder ? await dependantsOf(machine.data, folder) : [];
  if (dependants.length > 0) {
    const fix = `To keep them, first run: ${dependants.map((each) => `weft detach ${each}`).join('; ')}`;
    log.warn(
      `${name} is a baseline of ${dependants.join(', ')}, whose unchanged pages cannot be read without it. ${fix}`,
    );
  }
  if (!machine.yes)
    await confirm(`Delete the crawl ${name}${folder ? `, with all in ${folder.s3?.url ?? folder.path}` : ''}?`);
  const isShared = folder && !(await folder.has(PRIVATE_DIRECTORY));
  await removeEverywhere(machine, name, false, log);
  if (isShared && !machine.redis)
    log.warn(`Its keys are on a shared Redis. Remove them with: weft delete ${name} --redis URL`);
  return print(`Deleted ${name}.\n`);
};
