import { compilePattern } from '../../scope/index.ts';
import { patternContinues, seedContinues } from '../lists.ts';
import { checkName } from '../name.ts';
import type { OptionTable } from '../option.ts';
import { choice, listOf, parsedBy, text, textThat, wholeNumber } from '../values.ts';

export const DEFAULT_DEPTH = 100;

const patterns = listOf(textThat(compilePattern, 'a pattern'));

/** Where a crawl starts, and which links it follows. */
export const SCOPE_OPTIONS = {
  seeds: {
    type: listOf(text),
    value: 'URL',
    repeatable: true,
    continues: seedContinues,
    help: 'Where the crawl starts.',
  },
  seedsFile: { type: text, value: 'FILE', help: 'A list of seeds, plain or CSV; - is standard input.' },
  seedsColumn: { type: text, value: 'COLUMN', help: "The seeds' column in a CSV, by name or number." },
  config: { type: text, value: 'FILE', help: 'The crawl file, YAML or JSON.' },
  name: {
    type: parsedBy(checkName),
    value: 'NAME',
    help: "The crawl's name, by default the first seed's host. {date} becomes today's date.",
  },
  scope: {
    type: choice('prefix', 'host', 'domain', 'all'),
    value: 'SCOPE',
    default: 'host',
    help: 'What a seed covers: prefix, host (with its www. twin), domain or all.',
  },
  include: {
    type: patterns,
    value: 'PATTERN',
    repeatable: true,
    continues: patternContinues,
    help: 'Follow only links that match.',
  },
  exclude: {
    type: patterns,
    value: 'PATTERN',
    repeatable: true,
    continues: patternContinues,
    help: 'Follow no link that matches, and drop those that already wait.',
  },
  prefer: {
    type: patterns,
    value: 'PATTERN',
    repeatable: true,
    continues: patternContinues,
    help: "Of a host's waiting URLs, fetch those that match first.",
  },
  defer: {
    type: patterns,
    value: 'PATTERN',
    repeatable: true,
    continues: patternContinues,
    help: "Of a host's waiting URLs, fetch those that match last.",
  },
  maxDepth: {
    type: parsedBy(wholeNumber(0)),
    value: 'N',
    default: DEFAULT_DEPTH,
    help: 'Links to follow from a seed.',
  },
  traps: {
    type: choice('auto', 'off'),
    value: 'MODE',
    default: 'auto',
    help: 'auto learns which URL shapes give nothing new, and skips them; off fetches them all.',
  },
  notTrap: {
    type: patterns,
    value: 'PATTERN',
    repeatable: true,
    continues: patternContinues,
    help: 'Never skip these as traps, and queue those that were.',
  },
} as const satisfies OptionTable;
