import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { at, capture, indexedCrawl, page } from '../../support/indexed.ts';

const manual = readFileSync('docs/index.md', 'utf8');

test('the example SQL gives what the manual says', async () => {
  const french = '<html lang=fr><p>Bonjour à tous';
  const { query } = await indexedCrawl([
    page('/', 'home', { links: ['/gone', '/a'] }),
    page('/more', 'more', { links: ['/a'] }),
    page('/gone', 'not found', { status: 404 }),
    capture(at('/a'), french),
    capture(at('/b'), french),
  ]);
  expect([...manual.matchAll(/```sql\n(.*?)```/gs)].map(([, sql]) => query(sql))).toEqual([
    [{ lang: 'fr', pages: 2 }],
    [
      { url: at('/a'), links: 2 },
      { url: at('/gone'), links: 1 },
    ],
    [{ page: at('/'), link: at('/gone') }],
    [{ kind: 'exact', example: at('/a'), pages: 2 }],
  ]);
});

test('the documented tables have the documented columns', async () => {
  const { query } = await indexedCrawl([]);
  const rows = [...manual.slice(manual.indexOf('## The tables')).matchAll(/^\| `(\w+)` +\|[^|]*\|(.*)\|$/gm)];
  expect(rows).toHaveLength(5);
  for (const [, table, columns] of rows) {
    expect(query(`SELECT ${columns.replace(/\(.*?\)|`/g, '')} FROM ${table}`)).toEqual([]);
  }
});
