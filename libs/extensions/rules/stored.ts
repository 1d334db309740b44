import { UserError } from '../../base/index.ts';
import { hashKey, KeyTable } from '../../base/tables/index.ts';
import { type Rule, settingsOf, storedOptions } from '../../config/index.ts';
import type { Document } from '../../content/document/index.ts';
import type { LoggedRecord, PageRecord } from '../../model/index.ts';
import {
  type CrawlFolder,
  readRecords,
  readStoredContent,
  readStoredResponse,
  skipUnreadable,
} from '../../storage/index.ts';
import { edgesOf, isMarkup, type RuleMatch, RuleSet, readersOf, stampOf } from './rule-set.ts';
import { type RuleReport, RuleTally } from './tally.ts';

type Records = AsyncIterable<LoggedRecord>;

/** A stored crawl's rules as they stand now, which may not be those that a page was fetched under. */
export class StoredRules {
  readonly rules: readonly Rule[];
  private readonly folder: CrawlFolder;
  private readonly ruleSet: RuleSet;
  private readonly hasEdges: boolean;

  private constructor(folder: CrawlFolder, { rules }: ReturnType<typeof settingsOf>) {
    this.rules = rules;
    this.folder = folder;
    this.ruleSet = new RuleSet(rules);
    this.hasEdges = rules.some(({ edges }) => edges.length > 0);
  }

  static async of(folder: CrawlFolder): Promise<StoredRules> {
    return new StoredRules(folder, settingsOf((await storedOptions(folder)) ?? {}));
  }

  /** The records, with fields picked anew from the stored page wherever the rules have changed since. */
  async *current(records: Records): AsyncGenerator<PageRecord> {
    for await (const record of records) yield (await this.refresh(record)).record;
  }

  /** The fields that `current` gives this record. */
  async fieldsOf(record: LoggedRecord): Promise<PageRecord['fields']> {
    return (await this.refresh(record)).record.fields;
  }

  /** What the rules failed to find or to read in the whole crawl, if it has any. It reads the page logs once. */
  async report(): Promise<RuleReport | undefined> {
    if (this.rules.length === 0) return undefined;
    const tally = new RuleTally(this.rules);
    for await (const stored of readRecords(this.folder)) {
      const { record, matches } = await this.refresh(stored);
      tally.add(record, matches);
    }
    return tally.report();
  }

  /** Each edge of the graph once. It refuses at once a crawl that has no graph. */
  edges(records: Records): AsyncGenerator<[from: string, to: string]> {
    if (this.hasEdges) return this.distinctEdges(records);
    const fix = 'Add "edges: { from: FIELD, to: FIELD }" to a rule, and run the crawl command again';
    throw new UserError(`No rule of the crawl ${this.folder.name} has edges. ${fix}.`);
  }

  private async *distinctEdges(records: Records): AsyncGenerator<[from: string, to: string]> {
    const given = new KeyTable();
    for await (const stored of records) {
      const { record, matches } = await this.refresh(stored);
      for (const [from, to] of edgesOf(matches, record.fields ?? {})) {
        const edge = hashKey(JSON.stringify([from, to]));
        if (given.get(edge)) continue;
        given.set(edge, 1n);
        yield [from, to];
      }
    }
  }

  /** The record with the fields that today's rules give it, and the rules that match it. */
  private async refresh(stored: LoggedRecord): Promise<{ record: PageRecord; matches: readonly RuleMatch[] }> {
    const { ruled, ...record } = stored;
    if (record.outcome !== 'fetched') return { record, matches: [] };
    const matches = readersOf(this.ruleSet.matches(record.url, ruled?.paging), record);
    const stamp = matches.length > 0 ? stampOf(matches) : undefined;
    if (ruled?.stamp === stamp) return { record, matches };
    const { fields: _outdated, unreadValues: _unread, ...withoutFields } = record;
    return { record: { ...withoutFields, ...(await this.pickAgain(record, matches)) }, matches };
  }

  private async documentOf(record: PageRecord): Promise<Document | undefined> {
    if (isMarkup(record.contentType))
      return (await readStoredContent(this.folder, record, { needs: 'document' }))?.document();
    const response = await readStoredResponse(this.folder, record);
    const { documentOf } = await import('../../content/document/index.ts');
    return response && documentOf(record.url, response.content, response.headers);
  }

  private async pickAgain(record: PageRecord, matches: readonly RuleMatch[]): Promise<Partial<PageRecord>> {
    if (matches.length === 0) return {};
    const document = await this.documentOf(record).catch(skipUnreadable(this.folder));
    if (!document) return {};
    // Both load cheerio, which a crawl whose rules have not changed does not need.
    const { TimeLimitError } = await import('../../content/document/index.ts');
    const { pickFrom } = await import('./apply.ts');
    try {
      return pickFrom(matches, document, record.contentType);
    } catch (error) {
      if (!(error instanceof TimeLimitError || error instanceof RangeError)) throw error;
      return { detail: `Its fields could not be picked: ${error.message}` };
    }
  }
}
