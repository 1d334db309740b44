import type { StopSignals } from '../../../libs/base/index.ts';
import {
  formatCount,
  formatDuration,
  jsonLine,
  plural,
  shellWord,
  UsageError,
  UserError,
} from '../../../libs/base/index.ts';
import {
  CRAWL_OPTIONS,
  type CrawlOptions,
  givenOptions,
  readCrawlFile,
  settingsOf,
} from '../../../libs/config/index.ts';
import { type CrawlEnding, type CrawlListener, coordinate } from '../../../libs/control/coordinator/index.ts';
import { describeRules, StoredRules } from '../../../libs/extensions/rules/index.ts';
import type { CrawlFolder } from '../../../libs/storage/index.ts';
import { readRecords, throwIfDamaged } from '../../../libs/storage/index.ts';
import { type CommandAction, type CommandContext, EXIT_CODES } from '../command.ts';
import type { COORDINATOR_OPTIONS, CRAWL_COMMAND_OPTIONS, START_OPTIONS } from '../command-options.ts';
import { earlyEndAdvice } from '../early-end.ts';
import { isText } from '../log.ts';
import { commandLine, print } from '../output.ts';
import {
  accountAdvice,
  actionsTable,
  browserAdvice,
  countsTable,
  meaningOf,
  paceLine,
  progressLine,
  stateWords,
  trapsTable,
} from '../report.ts';
import { screen } from '../screen.ts';
import { stopOnSignals } from '../signals.ts';
import { turnedAwayError } from './turned-away.ts';

type Start = CommandContext<typeof START_OPTIONS> & { readonly options: { readonly keepRunning?: boolean } };

/** Off a terminal, progress is a log line this often. */
const LOG_EVERY_MS = 5000;
/** Ever more seldom in a long run, up to this. */
const LOG_AT_LEAST_EVERY_MS = 60_000;
/** For this long, having no worker is not worth a line. */
const STARTING_MS = 10_000;
const DURATIONS = / \d[\d.,]* ?(ms|s|min|h|d)\b/g;

/** Flags over variables over the crawl file. */
async function givenCrawlOptions({ args, flags }: Start): Promise<CrawlOptions> {
  const given = givenOptions(CRAWL_OPTIONS, { ...flags, seeds: args.length > 0 ? args : undefined }, process.env);
  return given.config === undefined ? given : { ...(await readCrawlFile(String(given.config), process.env)), ...given };
}

function listenerFor({ machine, log }: Start): CrawlListener {
  let loggedAt = performance.now();
  let lastHoldUp = '';
  let wasBehind = false;
  const show = (line: string, fields: object): void => {
    const everyMs = Math.min(Math.max(LOG_EVERY_MS, performance.now() / 100), LOG_AT_LEAST_EVERY_MS);
    if (screen.isLive && isText(machine) && log.isLevelEnabled('info')) screen.progress(line);
    else if (performance.now() - loggedAt >= everyMs) {
      loggedAt = performance.now();
      log.info(fields, line);
    }
  };
  return {
    onStart({ crawl, folder, options, earlierState, isPrivate, redisUrl }) {
      if (earlierState === 'finished') return;
      log.info(
        { crawl: crawl.name, folder: folder.path },
        `${earlierState ? 'Resuming' : 'Crawling'} ${crawl.name} in ${folder.store ?? folder.path}`,
      );
      const settings = settingsOf(options);
      log.info(paceLine(settings));
      const advice = accountAdvice(settings);
      if (advice) log.warn(advice);
      if (isPrivate) log.info(`Look inside with: redis-cli -s ${shellWord(redisUrl.slice('unix://'.length))}`);
    },
    onProgress(status) {
      const { fetched, queued, active, failed, skipped, pagesPerSecond, workers, holdUps } = status;
      const isStarting = performance.now() <= STARTING_MS && (workers === 0 || status.waitingForBrowser > 0);
      const sentences = isStarting ? '' : holdUps.join(' ');
      // A countdown is not news, so it is left out of the comparison.
      const holdUp = sentences.replace(DURATIONS, '');
      if (holdUp && holdUp !== lastHoldUp && !screen.isLive) log.info(sentences);
      lastHoldUp = holdUp;
      const behind = status.state === 'running' && status.webhook?.behind;
      if (behind && !wasBehind) log.warn(behind);
      wasBehind = Boolean(behind);
      show(progressLine(status), { fetched, queued, active, failed, skipped, pagesPerSecond, workers });
    },
    onIndexing({ indexed, total }) {
      show(`Indexed ${formatCount(indexed)} of ${plural(total, 'page')}`, { indexed, total });
    },
  };
}

async function noSeedError(folder: CrawlFolder): Promise<UserError> {
  for await (const { url, depth, reason, detail } of readRecords(folder, { refusals: true })) {
    if (depth > 0 || !reason || reason === 'next-spelling') continue;
    const fix = reason === 'robots' ? ' For a site of your own, give --fresh --ignore-robots HOST.' : '';
    return new UserError(
      `No seed could be fetched. ${url}: ${reason}${detail ? ` (${detail})` : ''}. ${meaningOf(reason)}${fix}`,
    );
  }
  return new UserError('No seed could be fetched: each redirects to another.');
}

/** The headline of the closing summary, and then what to do next. */
function closingLines(
  { machine, options }: Start,
  role: string,
  { started, state, status }: CrawlEnding,
  ms: number,
): string[] {
  const { name, path, store } = started.folder;
  const line = (...words: string[]): string => commandLine(machine, ...words);
  if (state === 'deleted') return [`${name} was deleted.`];
  const pages = `The pages are in ${store ?? path}. Export them with: ${line('export', name)}`;
  if (state === 'stopped' && status?.state === 'running' && options.keepRunning) {
    return [`${name} goes on whenever workers run.`, pages, `To stop it: ${line('stop', name)}`];
  }
  if (state === 'stopped' || !status) {
    return [
      `Stopped ${name} after ${formatDuration(ms)}.`,
      pages,
      `To resume, run the same command again, or: ${line(role, '--name', name)}`,
    ];
  }
  const wasFinished = started.earlierOutcomes === status.fetched + status.failed + status.skipped && !status.recrawl;
  return [
    wasFinished
      ? `${name} is already ${stateWords(status)}. To crawl it afresh, add --fresh, or give another --name.`
      : `${name} is ${stateWords(status)}, after ${formatDuration(ms)}.`,
    pages,
    ...browserAdvice(status),
    ...(status.queued > 0 || status.recrawl ? [`To go on, raise --${status.endedBy} and run the command again.`] : []),
    ...(status.failed > 0 ? [`To queue the ${plural(status.failed, 'failed URL')} again: ${line('retry', name)}`] : []),
  ];
}

function summarise({ machine, log }: Start, [headline, ...advice]: string[], ending: CrawlEnding): void {
  const { status, started, actions = [] } = ending;
  screen.progress('');
  if (!log.isLevelEnabled('info')) return;
  const listAll = commandLine(machine, 'export', started.folder.name, '--reason', 'action');
  const tables = status
    ? countsTable(status) + trapsTable(status) + actionsTable(actions, status.reasons.skipped.action ?? 0, listAll)
    : '';
  if (isText(machine)) screen.print(`${headline}\n${tables}${advice.map((line) => `${line}\n`).join('')}`);
  else log.info({ ...status, actions, hosts: undefined, processes: undefined }, [headline, ...advice].join(' '));
}

async function run(
  context: Start,
  role: 'crawl' | 'coordinator',
  given: CrawlOptions,
  stop: StopSignals,
): Promise<number> {
  const { machine, log, options } = context;
  const earlierCrawl = machine.yes ? 'delete' : 'keep';
  const ending = await coordinate({
    ...machine,
    given,
    variables: process.env,
    log,
    fresh: options.fresh ? earlierCrawl : undefined,
    keepRunning: options.keepRunning ?? false,
    ...(role === 'crawl' && { local: machine }),
    stop,
    listener: listenerFor(context),
  });
  if (!ending) return EXIT_CODES.stoppedEarly;
  const { status, state, started } = ending;
  const lines = closingLines(context, role, ending, performance.now());
  if (status?.webhook?.behind) lines.push(status.webhook.behind);
  if (status) lines.push(...(await earlyEndAdvice(started.folder, settingsOf(started.options), status)));
  const rules = state === 'finished' ? await (await StoredRules.of(started.folder)).report() : undefined;
  summarise(context, [...lines, ...(rules ? describeRules(rules) : [])], ending);
  if (machine.json && status) await print(jsonLine({ ...status, actions: ending.actions ?? [], rules }));
  if (state !== 'finished') return EXIT_CODES.stoppedEarly;
  if (status?.turnedAway) throw await turnedAwayError(started.folder);
  if (status?.seedsFetched === 0 && (status.endedBy === 'complete' || status.recrawl))
    throw await noSeedError(started.folder);
  const { failOn } = settingsOf(started.options);
  if (!status || failOn.length === 0) return EXIT_CODES.done;
  const { passesLinkCheck } = await import('./link-check.ts');
  const hasPassed = await passesLinkCheck(context, started.folder, status, failOn.includes('broken-anchors'));
  throwIfDamaged(started.folder);
  return hasPassed ? EXIT_CODES.done : EXIT_CODES.failedCheck;
}

export const runCrawl: CommandAction<typeof CRAWL_COMMAND_OPTIONS> = async (context) => {
  const given = await givenCrawlOptions(context);
  const stop = stopOnSignals(context.machine.grace, context.log);
  const work = (): Promise<number> => run(context, 'crawl', given, stop);
  if (!context.options.console) return work();
  return (await import('./console.ts')).besideConsole(context, settingsOf(given).allowPrivate, stop, work);
};

export const runCoordinator: CommandAction<typeof COORDINATOR_OPTIONS> = async (context) => {
  if (!context.machine.redis)
    throw new UsageError('A coordinator needs a shared Redis. Give --redis URL, or use weft crawl.');
  return run(
    context,
    'coordinator',
    await givenCrawlOptions(context),
    stopOnSignals(context.machine.grace, context.log),
  );
};
