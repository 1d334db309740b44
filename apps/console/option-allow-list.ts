// A request is not the operator: it may set the options that are listed here, and what the operator allowed.
import { isIP } from 'node:net';
import type { CrawlOptions } from '../../libs/config/index.ts';
import { createGuard } from '../../libs/http/index.ts';
import { hostOf } from '../../libs/model/index.ts';
import { parseSeed, type Seed } from '../../libs/seeds/index.ts';
import type { FieldProblem } from './http-error.ts';
import type { AllowList } from './setup.ts';

/** These load no code, name no file and choose no address that the guard does not judge. Any other key is refused, a new one too. */
const HARMLESS_OPTIONS = new Set([
  ...['seeds', 'name', 'scope', 'include', 'exclude', 'prefer', 'defer', 'sitemaps', 'block', 'traps', 'notTrap'],
  ...['maxDepth', 'maxPages', 'maxPagesPerSeed', 'maxTime', 'maxBodySize', 'window', 'queueMemory'],
  ...['delay', 'hostConcurrency', 'timeout', 'retries', 'giveUp', 'maxCrawlDelay'],
  ...['userAgent', 'insecure', 'ignoreRobots', 'compress', 'noIndex'],
  ...['login', 'rules', 'locale', 'unmatched', 'basicAuth', 'header', 'followActions'],
  ...['assets', 'external', 'failOn', 'baseline', 'revisit', 'ipConcurrency'],
  ...['recrawl', 'recrawlMin', 'recrawlMax', 'recrawlBudget', 'webhook'],
  ...['compareField', 'compareSelector', 'compareIgnore'],
  ...['keepVersions', 'keepFor'],
]);

const listOf = (value: unknown): unknown[] => [value ?? []].flat();

/** These add no risk to rendering, and do nothing without it. */
const RENDERING_OPTIONS = new Set(['waitFor', 'screenshots']);

export const isAllowedOption = (key: string, { allowOption }: AllowList): boolean =>
  HARMLESS_OPTIONS.has(key) ||
  allowOption.includes(key) ||
  (RENDERING_OPTIONS.has(key) && allowOption.includes('render'));

/** Where the operator allowed some values of an option, those values and the flag that gives them. */
function choicesOf(key: string, allowList: AllowList): [values: readonly string[], flag: string] | undefined {
  if (key === 'allowPrivate') return [allowList.allowPrivate, '--allow-private'];
  return key === 'plugins' ? [allowList.allowPlugin, '--allow-plugin'] : undefined;
}

const notStartedWith = (flag: string): string => `The console was not started with ${flag}.`;

function refusalsOfOption(key: string, value: unknown, allowList: AllowList): string[] {
  // Like rendering, steps run a site's code on the console's machine.
  const hasSteps = key === 'login' && value instanceof Object && 'steps' in value;
  if (hasSteps && !isAllowedOption('render', allowList)) {
    return [`A login with steps is refused here. ${notStartedWith('--allow-option render')}`];
  }
  if (isAllowedOption(key, allowList)) return [];
  const [allowed, flag] = choicesOf(key, allowList) ?? [];
  const needed = RENDERING_OPTIONS.has(key) ? 'render' : key;
  if (!allowed) return [`The option ${key} is refused here. ${notStartedWith(`--allow-option ${needed}`)}`];
  return listOf(value)
    .filter((item) => typeof item !== 'string' || !allowed.includes(item))
    .map((item) => `${JSON.stringify(item)} is refused here. ${notStartedWith(`${flag} for it`)}`);
}

/** Anything like a variable counts, in a key or a value and at any depth, so no spelling of one gets by. */
function refusalsOfVariables(value: unknown, { allowVariable }: AllowList): string[] {
  const names = [...JSON.stringify(value).matchAll(/\$(?=\{(\w*))/g)].map(([, name = '']) => name);
  return [...new Set(names)]
    .filter((name) => !allowVariable.includes(name))
    .map((name) => `The variable ${name} is refused here. ${notStartedWith(`--allow-variable ${name}`)}`);
}

const addressOf = ({ url }: Seed): string => hostOf(url).replace(/^\[(.*)\]$/, '$1');

/** Only an address within the console's own ranges is opened. A name might lead anywhere. */
export function mayOpenPrivateHost({ allowPrivate }: AllowList): (seed: Seed) => boolean {
  const allows = createGuard(allowPrivate);
  return (seed) => isIP(addressOf(seed)) !== 0 && allows(addressOf(seed));
}

/** A name that leads to a private address is stopped later, by the workers' guard. */
export function seedProblems(seeds: readonly unknown[], { allowPrivate }: AllowList): FieldProblem[] {
  const allows = createGuard(allowPrivate);
  return seeds.flatMap((text, at) => {
    const field = `seeds.${at}`;
    const seed = parseSeed(String(text));
    if ('problem' in seed) return { field, message: seed.problem };
    const address = addressOf(seed).replace(/^localhost$/, '127.0.0.1');
    if (!seed.hasLiteralHost || allows(address)) return [];
    return { field, message: `${address} is a private address. ${notStartedWith(`--allow-private ${address}`)}` };
  });
}

/** As for a seed, a name is judged by its addresses when it is called. */
const webhookProblems = (url: string, allowList: AllowList): FieldProblem[] =>
  URL.canParse(url) ? seedProblems([url], allowList).map(({ message }) => ({ field: 'webhook', message })) : [];

/** What a request may not ask for, among options that are well formed. It reads no variable and no file. */
export const refusedOptions = (options: CrawlOptions, allowList: AllowList): FieldProblem[] =>
  Object.entries(options).flatMap(([key, value]) => {
    const refused = [...refusalsOfOption(key, value, allowList), ...refusalsOfVariables(value, allowList)];
    const problems = refused.map((message) => ({ field: key, message }));
    if (key === 'webhook') return [...problems, ...webhookProblems(String(value), allowList)];
    return key === 'seeds' ? [...problems, ...seedProblems(listOf(value), allowList)] : problems;
  });
