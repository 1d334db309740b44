// Which options may change when a crawl is resumed.
import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../base/index.ts';
import { CRAWL_OPTIONS, type CrawlOptions, type Settings, settingsOf } from './crawl.ts';
import { isSteered } from './implied.ts';
import { defaultsOf, flagOf } from './option.ts';
import { withPathsFrom } from './paths.ts';
import { checkRecrawl } from './recrawl.ts';
import { linkFollowingOf } from './rules.ts';
import { bindCredentials, missingSecret } from './secrets.ts';
import { withZone } from './window.ts';

/**
 * Fields may change, since an export picks them anew from the stored pages. Which links were followed, and what
 * plug-ins made of the fields, cannot be redone.
 */
function changedFixedRules(before: Settings, after: Settings): string | undefined {
  const differs = (part: (settings: Settings) => unknown): boolean => !isDeepStrictEqual(part(before), part(after));
  if (differs((settings) => [linkFollowingOf(settings.rules), isSteered(settings)]))
    return 'rules that sent it elsewhere';
  const hasOtherFields = differs(({ rules }) => rules.map(({ match, fields }) => ({ match, fields })));
  return hasOtherFields && before.plugins.length > 0 ? 'other fields for its plug-ins to work on' : undefined;
}

/** The pace, the limits and the order. Others could send a crawl's secrets elsewhere, or disagree with what it has done. */
export const CHANGEABLE_OPTIONS = [
  ...(['delay', 'hostConcurrency', 'window', 'timeout', 'retries', 'giveUp', 'maxCrawlDelay'] as const),
  ...(['recrawl', 'recrawlMin', 'recrawlMax', 'recrawlBudget'] as const),
  ...([
    'maxPages',
    'maxTime',
    'maxDepth',
    'maxBodySize',
    'queueMemory',
    'keepVersions',
    'keepFor',
    'block',
    'exclude',
    'prefer',
    'defer',
    'traps',
    'notTrap',
  ] as const),
];

/** These decided what the seen set holds, so a crawl cannot go on under others. */
const FIXED_OPTIONS = ['scope', 'include', 'assets', 'render', 'external', 'baseline', 'revisit'] as const;

function changedFixedKey(before: Settings, after: Settings): keyof Settings | undefined {
  // Pages are counted by seed only in a crawl that started with this limit, so its value may change but not its presence.
  if ((before.maxPagesPerSeed === null) !== (after.maxPagesPerSeed === null)) return 'maxPagesPerSeed';
  const asSet = (value: unknown): unknown => (Array.isArray(value) ? new Set(value) : value);
  return FIXED_OPTIONS.find((key) => !isDeepStrictEqual(asSet(before[key]), asSet(after[key])));
}

/** The option as the crawl was started with it, such as `--scope host` or `no --assets`. */
function changedFixedOption(before: Settings, after: Settings): string | undefined {
  const key = changedFixedKey(before, after);
  if (!key) return undefined;
  if (before[key] === true) return flagOf(key);
  const value = before[key] === false ? '' : String(before[key] ?? '');
  return value ? `${flagOf(key)} ${value}` : `no ${flagOf(key)}`;
}

/** A crawl that was stored before traps were learned goes on as it began. */
export const upgradedOptions = (stored: CrawlOptions): CrawlOptions => ({ traps: 'off', ...stored });

/** The options that a crawl runs under from now on: the given ones over the stored ones, less those that are not stored. */
export function resumeOptions(name: string, stored: CrawlOptions | undefined, given: CrawlOptions): CrawlOptions {
  const { seeds, seedsFile, seedsColumn, config, name: _, ...kept } = withPathsFrom('.', given);
  const lasting = typeof kept.window === 'string' ? { ...kept, window: withZone(kept.window) } : kept;
  const options = {
    ...defaultsOf(CRAWL_OPTIONS),
    ...(stored && upgradedOptions(stored)),
    ...lasting,
    ...bindCredentials(given, stored),
  };
  const before = settingsOf(stored ?? options);
  const after = settingsOf(options);
  if (after.revisit === 'seeds' && !after.baseline) throw new UsageError('--revisit needs a --baseline.');
  if (after.webhook && after.recrawl === 'off' && after.webhook !== (stored && before.webhook)) {
    throw new UsageError('--webhook needs --recrawl, which finds the changes that it is sent.');
  }
  const limit = (['keepVersions', 'keepFor'] as const).find((key) => given[key] !== undefined && after[key] !== null);
  if (limit && after.recrawl === 'off') {
    throw new UsageError(`${flagOf(limit)} needs --recrawl. To apply it once, give it to weft compact.`);
  }
  if (after.render === 'off' && (after.waitFor || after.screenshots)) {
    throw new UsageError(
      `${flagOf(after.waitFor ? 'waitFor' : 'screenshots')} needs --render auto or --render always.`,
    );
  }
  checkRecrawl(after);
  const was = changedFixedOption(before, after) ?? changedFixedRules(before, after);
  if (was) {
    const fix = 'Give another --name for a second crawl, or --fresh to start over';
    throw new UsageError(`The crawl ${name} was started with ${was}, which cannot change. ${fix}.`);
  }
  const secret = missingSecret(options);
  if (secret) {
    const fix = `Give ${secret} again. A secret that is written as \${VARIABLE} need not be repeated`;
    throw new UsageError(`The crawl ${name} has a secret that is not kept in its folder. ${fix}.`);
  }
  return options;
}
