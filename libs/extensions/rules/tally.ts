import { formatCount, plural } from '../../base/index.ts';
import type { Fields, Rule } from '../../config/index.ts';
import type { PageRecord, UnreadValues } from '../../model/index.ts';
import type { RuleMatch } from './rule-set.ts';

/** What a crawl's rules failed to find or to read. */
export interface RuleReport {
  /** Each rule that read no page, by its `match`. */
  readonly unmatchedRules: readonly string[];
  /** The fields that were empty on all of the pages that their rule read. */
  readonly emptyFields: readonly { readonly rule: string; readonly field: string; readonly pages: number }[];
  /** `url` is the page of the example. */
  readonly unreadValues: readonly (UnreadValues & { readonly url: string })[];
}

const nameOf = ({ match }: Rule): string => match.join(', ');

/** The dotted names of the fields that have a value. An item counts by being there. */
function* foundIn(values: unknown, fields: Fields = {}, prefix = ''): Generator<string> {
  for (const [name, field] of Object.entries(fields)) {
    for (const value of [values instanceof Object ? Reflect.get(values, name) : undefined].flat()) {
      if (value === undefined || value === null || value === '') continue;
      yield prefix + name;
      yield* foundIn(value, field.fields, `${prefix}${name}.`);
    }
  }
}

/** Of items that were never found, only the outermost is named. */
function missingFrom(found: ReadonlySet<string>, fields: Fields = {}, prefix = ''): string[] {
  return Object.entries(fields).flatMap(([name, field]) =>
    found.has(prefix + name) ? missingFrom(found, field.fields, `${prefix}${name}.`) : prefix + name,
  );
}

/** Adds up, page by page, what each rule and field has found. */
export class RuleTally {
  private readonly byRule: ReadonlyMap<Rule, { pages: number; readonly found: Set<string> }>;
  private readonly unread = new Map<string, RuleReport['unreadValues'][number]>();

  constructor(rules: readonly Rule[]) {
    this.byRule = new Map(rules.map((rule) => [rule, { pages: 0, found: new Set() }]));
  }

  add({ url, fields, unreadValues = [] }: PageRecord, matches: readonly RuleMatch[]): void {
    for (const { rule } of matches) {
      const tally = this.byRule.get(rule);
      if (!tally) continue;
      tally.pages++;
      for (const name of foundIn(fields, rule.fields)) tally.found.add(name);
      for (const { field } of unreadValues) tally.found.add(field);
    }
    for (const unread of unreadValues) {
      const key = `${unread.reason} ${unread.field}`;
      const earlier = this.unread.get(key);
      this.unread.set(key, earlier ? { ...earlier, count: earlier.count + unread.count } : { ...unread, url });
    }
  }

  report(): RuleReport {
    const tallies = [...this.byRule];
    return {
      unmatchedRules: tallies.filter(([, { pages }]) => pages === 0).map(([rule]) => nameOf(rule)),
      emptyFields: tallies
        .filter(([, { pages }]) => pages > 0)
        .flatMap(([rule, { pages, found }]) =>
          missingFrom(found, rule.fields).map((field) => ({ rule: nameOf(rule), field, pages })),
        ),
      unreadValues: [...this.unread.values()],
    };
  }
}

export function describeUnread({ field, reason, count, example, url }: UnreadValues & { url?: string }): string {
  const values = `${formatCount(count)} ${reason} ${count === 1 ? 'value' : 'values'}`;
  const fix = reason === 'ambiguous' ? ' Name the locale in the crawl file, or cut one value out with a pattern.' : '';
  return `The field ${field} is null for ${values}, such as ${JSON.stringify(example)}${url ? ` on ${url}` : ''}.${fix}`;
}

/** A sentence for each finding. */
export const describeRules = ({ unmatchedRules, emptyFields, unreadValues }: RuleReport): string[] => [
  ...unmatchedRules.map((rule) => `The rule for ${rule} matched no page that it could read.`),
  ...emptyFields.map(
    ({ rule, field, pages }) => `The field ${field} found nothing on the ${plural(pages, 'page')} of ${rule}.`,
  ),
  ...unreadValues.map(describeUnread),
];
