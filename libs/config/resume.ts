// Which options may change when a crawl is resumed.
import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../base/index.ts';
import { CRAWL_OPTIONS, type CrawlOptions, isSteered, type Settings, settingsOf, withPathsFrom } from './crawl.ts';
import { defaultsOf, flagOf } from './option.ts';
import { bindCredentials, missingSecret } from './secrets.ts';
import { linkFollowingOf } from './sections.ts';
import { withZone } from './window.ts';

/** Fields may be tuned, as exports pick them anew from the stored pages. No such mending exists for the rest. */
function fixedPartOfRules(before: Settings, after: Settings): string | undefined {
  const differs = (part: (settings: Settings) => unknown): boolean => !isDeepStrictEqual(part(before), part(after));
  if (differs((settings) => [linkFollowingOf(settings.rules), isSteered(settings)]))
    return 'rules that sent it elsewhere';
  const hasOtherFields = differs(({ rules }) => rules.map(({ match, fields }) => ({ match, fields })));
  return hasOtherFields && before.plugins.length > 0 ? 'other fields for its plug-ins to work on' : undefined;
}

/** These decided what the seen set holds, so a crawl cannot go on under others. */
const FIXED_OPTIONS = ['scope', 'include', 'exclude', 'maxDepth', 'assets', 'external', 'baseline', 'revisit'] as const;

function changedFixedOption(before: Settings, after: Settings): string | undefined {
  const asSet = (value: unknown): unknown => (Array.isArray(value) ? new Set(value) : value);
  // Pages are counted by seed from the start or never.
  const gainsOrLoses = (before.maxPagesPerSeed === null) !== (after.maxPagesPerSeed === null);
  const key = gainsOrLoses
    ? 'maxPagesPerSeed'
    : FIXED_OPTIONS.find((each) => !isDeepStrictEqual(asSet(before[each]), asSet(after[each])));
  if (!key) return undefined;
  const value = before[key] === false ? '' : String(before[key] ?? '');
  return value ? `${flagOf(key)}${value === 'true' ? '' : ` ${value}`}` : `no ${flagOf(key)}`;
}

/** The options that a crawl runs under from now on: the given ones over the stored ones, less those of one run. */
export function resumeOptions(name: string, stored: CrawlOptions | undefined, given: CrawlOptions): CrawlOptions {
  const { seeds, seedsFile, seedsColumn, config, name: _, ...lasting } = { ...withPathsFrom('.', given) };
  if (typeof lasting.window === 'string') lasting.window = withZone(lasting.window);
  const options = { ...defaultsOf(CRAWL_OPTIONS), ...stored, ...lasting, ...bindCredentials(given, stored) };
  const [before, after] = [settingsOf(stored ?? options), settingsOf(options)];
  if (after.revisit === 'seeds' && !after.baseline) throw new UsageError('--revisit needs a --baseline.');
  const was = changedFixedOption(before, after) ?? fixedPartOfRules(before, after);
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
