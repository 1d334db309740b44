// Which line counts for each URL: the same choice as `readRecords` makes, kept up as the logs grow.
import type { Sql } from '../tables/index.ts';
import type { UrlRow, UrlTable } from './addresses.ts';
import type { PageAnalysis, PageWords } from './analyse.ts';
import type { Batch, Entry, Span } from './lag.ts';
import { addPage, addWords, removePage } from './pages.ts';

interface Held extends Span {
  readonly leasedAt: number;
}

export const epochOf = (sql: Sql): string | undefined => sql.value('SELECT epoch FROM epoch');

export const voidsOf = (sql: Sql): Set<string> =>
  new Set(JSON.parse(sql.value('SELECT json_group_array(lease) FROM voids') ?? '[]'));

const heldFor = (sql: Sql, { line }: Entry): Held | undefined =>
  sql.row('SELECT leased_at AS leasedAt, file, start, end FROM urls JOIN lines USING (id) WHERE key = ?', line.key);

/** The later lease wins, and within a lease the line that comes first in the logs. */
function beats({ line, file, end }: Entry, held: Held | undefined): boolean {
  if (!held) return true;
  if (line.leasedAt !== held.leasedAt) return line.leasedAt > held.leasedAt;
  return file === held.file ? end < held.end : file < held.file;
}

/** A line that does not win now cannot win later in the same epoch, so its page need not be read. */
export const wins = (sql: Sql, entry: Entry): boolean => beats(entry, heldFor(sql, entry));

function hide(sql: Sql, id: number, { file, start }: Span): void {
  sql.run('INSERT OR IGNORE INTO hidden VALUES (?, ?, ?)', id, file, start);
}

/** Makes the entry its URL's line, in place of any page that was there. False if another line counts. */
function claim(sql: Sql, id: number, entry: Entry): boolean {
  const { line, file, start, end } = entry;
  const held = heldFor(sql, entry);
  if (!beats(entry, held)) {
    if (held?.file !== file || held.end !== end) hide(sql, id, entry);
    return false;
  }
  if (held) {
    hide(sql, id, held);
    removePage(sql, id);
  }
  sql.run('REPLACE INTO lines VALUES (?, ?, ?, ?, ?, ?)', id, line.lease, line.leasedAt, file, start, end);
  return true;
}

/** Returns how many pages went in, or undefined if the log's offset has moved since the batch was read. */
export function commitBatch(
  sql: Sql,
  addresses: UrlTable,
  { file, start, end, entries }: Batch,
  analyses: ReadonlyMap<Entry, PageAnalysis>,
): number | undefined {
  if ((sql.value('SELECT offset FROM logs WHERE file = ?', file) ?? 0) !== start) return undefined;
  sql.run('REPLACE INTO logs VALUES (?, ?)', file, end);
  const searchable = new Map<number, UrlRow & { words: PageWords }>();
  let added = 0;
  for (const entry of entries) {
    const { line } = entry;
    const address = addresses.ofKey(sql, line.key, line.url);
    const analysis = analyses.get(entry);
    if (!claim(sql, address.id, entry)) continue;
    searchable.delete(address.id);
    if (!analysis || line.kind !== 'page') continue;
    addPage(sql, addresses, address.id, line, analysis);
    if (analysis.words && !line.noindex) searchable.set(address.id, { ...address, words: analysis.words });
    added++;
  }
  addWords(sql, searchable.values());
  return added;
}

/** Takes out the pages of void leases, and winds the logs back to the lines that those had hidden. */
export function dropVoid(sql: Sql, leases: readonly string[]): void {
  sql.run('INSERT OR IGNORE INTO voids SELECT value FROM json_each(?)', JSON.stringify(leases));
  sql.run('UPDATE epoch SET epoch = hex(randomblob(8))');
  for (const { id } of sql.rows<{ id: number }>('DELETE FROM lines WHERE lease IN voids RETURNING id')) {
    removePage(sql, id);
    for (const { file, start } of sql.rows<Span>('DELETE FROM hidden WHERE id = ? RETURNING file, start', id)) {
      sql.run('UPDATE logs SET offset = min(offset, ?) WHERE file = ?', start, file);
    }
  }
}
