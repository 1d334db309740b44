import { UsageError } from '../base/index.ts';
import type { Settings } from './crawl.ts';

/** Refuses options of a continuous crawl that cannot be meant together. */
export function checkRecrawl({ recrawl, recrawlMin, recrawlMax, compareField, rules, plugins }: Settings): void {
  if (recrawl === 'auto' && recrawlMin > recrawlMax) {
    throw new UsageError('--recrawl-min is longer than --recrawl-max. Give both; they are 1h and 30d by default.');
  }
  // A plug-in may add any field, and a pattern's captures are fields too.
  const isPicked = (name: string): boolean =>
    rules.some(({ match, fields = {} }) => Object.hasOwn(fields, name) || match.some((route) => route.includes(name)));
  const unknown = plugins.length === 0 ? compareField.find((name) => !isPicked(name)) : undefined;
  if (unknown !== undefined)
    throw new UsageError(`--compare-field: no rule has a field named ${JSON.stringify(unknown)}.`);
}
