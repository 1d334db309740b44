import { UserError } from '../../base/index.ts';
import { settingsOf, storedOptions } from '../../config/index.ts';
import type { PageRecord } from '../../model/index.ts';
import type { Ruled } from '../../pipeline/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import { readStoredResponse } from '../../storage/index.ts';
import { edgesOf, holdsMarkup, type RuleMatch, RuleSet, stampOf } from './rule-set.ts';

type Records = AsyncIterable<PageRecord & Ruled>;

/** A stored crawl's rules as they stand now, which may not be those that a page was fetched under. */
export class StoredRules {
  private readonly folder: CrawlFolder;
  private readonly ruleSet: RuleSet;
  private readonly hasEdges: boolean;

  private constructor(folder: CrawlFolder, { rules }: ReturnType<typeof settingsOf>) {
    this.folder = folder;
    this.ruleSet = new RuleSet(rules);
    this.hasEdges = rules.some(({ edges }) => edges.length > 0);
  }

  static async of(folder: CrawlFolder): Promise<StoredRules> {
    return new StoredRules(folder, settingsOf((await storedOptions(folder)) ?? {}));
  }

  /** The records, with fields picked anew from the stored page wherever the rules have changed since. */
  async *current(records: Records): AsyncGenerator<PageRecord> {
    for await (const record of records) yield (await this.review(record)).record;
  }

  /** Each edge of the graph once. It refuses at once a crawl that has no graph. */
  edges(records: Records): AsyncGenerator<[from: string, to: string]> {
    if (this.hasEdges) return this.distinctEdges(records);
    const fix = 'Add "edges: { from: FIELD, to: FIELD }" to a rule, and run the crawl command again';
    throw new UserError(`No rule of the crawl ${this.folder.name} has edges. ${fix}.`);
  }

  private async *distinctEdges(records: Records): AsyncGenerator<[from: string, to: string]> {
    const targets = new Map<string, Set<number>>();
    const numbers = new Map<string, number>();
    for await (const stored of records) {
      const { record, matches } = await this.review(stored);
      for (const [from, to] of edgesOf(matches, record.fields ?? {})) {
        const [known, number] = [targets.get(from) ?? new Set<number>(), numbers.get(to) ?? numbers.size];
        if (known.has(number)) continue;
        numbers.set(to, number);
        targets.set(from, known.add(number));
        yield [from, to];
      }
    }
  }

  private async review({
    ruled,
    ...record
  }: PageRecord & Ruled): Promise<{ record: PageRecord; matches: RuleMatch[] }> {
    const isRead = record.outcome === 'fetched' && holdsMarkup(record.status, record.contentType);
    const matches = isRead ? this.ruleSet.matches(record.url, ruled?.paging) : [];
    if (!isRead || ruled?.stamp === (matches.length > 0 ? stampOf(matches) : undefined)) return { record, matches };
    const { fields: _, ...bare } = record;
    const page = matches.length > 0 && (await readStoredResponse(this.folder, record));
    if (!page) return { record: bare, matches };
    const [{ Document, TimeLimitError }, { fieldsOf }] = await Promise.all([
      import('../../content/document/index.ts'),
      import('./apply.ts'),
    ]);
    try {
      return {
        record: { ...bare, fields: fieldsOf(matches, new Document(record.url, page.content, page.headers)) },
        matches,
      };
    } catch (error) {
      if (!(error instanceof TimeLimitError || error instanceof RangeError)) throw error;
      return { record: { ...bare, detail: `Its fields could not be picked: ${error.message}` }, matches };
    }
  }
}
