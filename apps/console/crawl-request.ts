// From a request for a crawl to the options that it starts with. Check and Start both come this way.
import { UserError } from '../../libs/base/index.ts';
import { type CrawlOptions, checkCrawlFile, nameFromHost, settingsOf, usesBrowser } from '../../libs/config/index.ts';
import { checkStart } from '../../libs/control/coordinator/index.ts';
import { redisProgram } from '../../libs/control/index.ts';
import { hostOf } from '../../libs/model/index.ts';
import { parseSeed } from '../../libs/seeds/index.ts';
import { type FieldProblem, HttpError, refuseIfAny } from './http-error.ts';
import { refusedOptions } from './option-allow-list.ts';
import type { Runs } from './runs.ts';
import type { AllowList, ConsoleSetup } from './setup.ts';

interface CheckedRequest {
  readonly options: CrawlOptions;
  /** Gives a crawl file's problems their lines, and puts them in that order. */
  located(problems: readonly FieldProblem[]): FieldProblem[];
}

interface NewCrawl {
  readonly name: string;
  readonly given: CrawlOptions;
}

/** Throws a UserError for options that a crawl could not start with. */
type Trial = (options: CrawlOptions) => Promise<void>;

/**
 * Checks a crawl file's text, or options as if they were one, and refuses with every problem. The check is given
 * no variable but the allowed ones.
 */
export async function checkWritten(asked: CrawlOptions | string, allowList: AllowList): Promise<CheckedRequest> {
  const isFile = typeof asked === 'string';
  const variables = Object.fromEntries(allowList.allowVariable.map((name) => [name, process.env[name]]));
  const { options, problems, lineOf } = await checkCrawlFile(isFile ? asked : JSON.stringify(asked), variables);
  const located: CheckedRequest['located'] = (found) =>
    found
      .map(({ field, message, line }) => ({
        field,
        message,
        line: isFile ? (line ?? lineOf(field.split('.'))) : undefined,
      }))
      .sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  const malformed = problems.map(({ path, line, message }) => ({
    field: path.join('.'),
    message: `${message}.`,
    line,
  }));
  const wellFormed = Object.entries(options).filter(([key]) => !problems.some(({ path }) => path[0] === key));
  refuseIfAny(located([...malformed, ...refusedOptions(Object.fromEntries(wellFormed), allowList)]));
  return { options, located };
}

async function complaintOf(trial: Trial, options: CrawlOptions): Promise<string | undefined> {
  try {
    await trial(options);
    return undefined;
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}

/** Each complaint is laid to the option without which it goes away, and the trial goes on without that one. */
async function problemsIn(trial: Trial, options: CrawlOptions): Promise<FieldProblem[]> {
  const message = await complaintOf(trial, options);
  if (message === undefined) return [];
  for (const field of Object.keys(options)) {
    const { [field]: _, ...others } = options;
    if ((await complaintOf(trial, others)) !== message)
      return [{ field, message }, ...(await problemsIn(trial, others))];
  }
  return [{ field: '', message }];
}

/** What the workers will need of this machine. Plug-ins are left to them, as no plug-in's code runs in the console. */
async function tryWorkerSetUp(options: CrawlOptions, { machine }: ConsoleSetup): Promise<void> {
  const { findBrowser, setUpCrawl } = await import('../../libs/extensions/index.ts');
  const settings = settingsOf(options);
  redisProgram();
  if (usesBrowser(settings)) findBrowser(machine.browser, process.env);
  const surroundings = { variables: process.env, directory: process.cwd(), warn: () => {} };
  await setUpCrawl({ ...settings, plugins: [], rules: [] }, surroundings);
}

async function tryStart(given: CrawlOptions, { machine, log }: ConsoleSetup): Promise<CrawlOptions> {
  if (given.seedsFile === '-') throw new UserError('The console has no standard input to read.');
  return checkStart({ ...machine, given, log, variables: process.env, isExclusive: false });
}

/** A cluster's workers have variables, files and browsers of their own, so those are not tried here. */
function problemsOfStart({ name, seeds, ...options }: CrawlOptions, setup: ConsoleSetup): Promise<FieldProblem[]> {
  const trial: Trial = async (some) => {
    const given = { ...some, name, ...(seeds !== undefined && { seeds }) };
    const started = await tryStart(given, setup);
    if (!setup.machine.redis) await tryWorkerSetUp(started, setup);
  };
  return problemsIn(trial, options);
}

/** What the request alone decides. */
export async function crawlFromRequest(
  asked: CrawlOptions | string,
  allowList: AllowList,
): Promise<NewCrawl & Pick<CheckedRequest, 'located'>> {
  const { options, located } = await checkWritten(asked, allowList);
  const { seeds, seedsFile, name: written } = settingsOf(options);
  const first = parseSeed(seeds[0] ?? '');
  const name = written ?? ('url' in first ? nameFromHost(hostOf(first.url)) : '');
  if (seeds.length === 0 && !seedsFile)
    refuseIfAny(located([{ field: 'seeds', message: 'Give a URL to start from.' }]));
  if (!name) refuseIfAny(located([{ field: 'name', message: 'Name the crawl.' }]));
  const { allowPrivate } = allowList;
  return { name, given: { ...(allowPrivate.length > 0 && { allowPrivate }), ...options, name }, located };
}

/** Refuses a request, with all its problems, unless a crawl can start from it here and now. */
export async function startableCrawl(
  asked: CrawlOptions | string,
  { setup, runs }: { readonly setup: ConsoleSetup; readonly runs: Runs },
): Promise<NewCrawl> {
  const { name, given, located } = await crawlFromRequest(asked, setup);
  const problems = await problemsOfStart(given, setup);
  const taken = await runs.problemWithName(name);
  if (taken && problems.length === 0) throw new HttpError(409, taken.message, located([taken]));
  refuseIfAny(located(taken ? [...problems, taken] : problems));
  return { name, given };
}
