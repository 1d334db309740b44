import { hostWord, type Sql } from '../tables/index.ts';
import { type Phrase, readQuery, type Snippet, snippetAmong, type Term } from '../words/index.ts';
import { hostAreaOf } from './ids.ts';
import { limitAndOffset, type Pagination } from './pagination.ts';

/** Scoring costs about 2 µs a page, so a query that matches more pages than this does not score them all. */
const MAX_SCORED = 10_000;
const NO_LIMIT = Number.MAX_SAFE_INTEGER;
const SCORE = '-bm25(words, 8, 1, 1)';

export interface SearchOptions extends Pagination {
  readonly host?: string;
}

export interface SearchHit extends Snippet {
  readonly url: string;
  readonly title: string | null;
  /** BM25: higher is better. */
  readonly score: number;
  /** How many other pages this hit stands for. */
  readonly copies: number;
}

interface Match {
  readonly id: number;
  readonly score: number;
  readonly leader: number;
}

/** Words hold only letters and digits, so quotes are all that keeps them from being FTS5's syntax. */
const phraseOf = ({ words, endsInPrefix }: Phrase): string => `"${words.join(' ')}"${endsInPrefix ? '*' : ''}`;
const expressionOf = ({ readings }: Term): string => `(${readings.map(phraseOf).join(' OR ')})`;

const BEST = `
  SELECT id, score, leader FROM (
    SELECT rowid AS id, ${SCORE} AS score FROM words WHERE words MATCH ?1 AND rowid <= ?2
      AND (+rowid <= ?3 OR +rowid IN (SELECT value FROM json_each(?4)))
    ORDER BY score DESC, id LIMIT ?5)
  JOIN copies USING (id) ORDER BY score DESC, id`;

/** The `most` best of the first `MAX_SCORED` matches, and of half as many with the terms in their title. */
function bestMatches(sql: Sql, all: string, inTitle: string, most: number): Match[] {
  const last = sql.value<number>('SELECT rowid FROM words WHERE words MATCH ? LIMIT 1 OFFSET ?', all, MAX_SCORED);
  const titles = 'SELECT json_group_array(rowid) FROM (SELECT rowid FROM words WHERE words MATCH ? LIMIT ?)';
  const more: number[] = last ? JSON.parse(sql.value(titles, inTitle, MAX_SCORED / 2) ?? '[]') : [];
  const first = last ?? NO_LIMIT;
  return sql.rows(BEST, all, Math.max(first, more.at(-1) ?? 0), first, JSON.stringify(more), most);
}

function bestOfEachGroup(matches: readonly Match[]): Match[] {
  const best = new Map<number, Match>();
  for (const match of matches) if (!best.has(match.leader)) best.set(match.leader, match);
  return [...best.values()];
}

/** One match for each group of copies, best first: `wanted` of them, if there are so many. */
function bestGroups(sql: Sql, all: string, inTitle: string, wanted: number): Match[] {
  const most = Math.min(wanted * 30, MAX_SCORED);
  const matches = bestMatches(sql, all, inTitle, most);
  const groups = bestOfEachGroup(matches);
  if (groups.length >= wanted || matches.length < most) return groups;
  // The best matches may all be copies of a few pages.
  return bestOfEachGroup(sql.rows(BEST, all, NO_LIMIT, NO_LIMIT, '[]', NO_LIMIT));
}

/** Shows the group's representative, if it matches too. */
function hitOf(sql: Sql, all: string, terms: readonly Term[], { id, leader, score }: Match): SearchHit {
  const first = sql.value<number>('SELECT id FROM copies WHERE leader = ? ORDER BY standing, id LIMIT 1', leader) ?? id;
  const matches = first === id || sql.value('SELECT 1 FROM words WHERE words MATCH ? AND rowid = ?', all, first);
  const [page] = sql.rows<{ url: string; title: string | null; description: string | null; text: string }>(
    'SELECT url, title, description, text FROM pages JOIN texts USING (id) WHERE id = ?',
    matches ? first : id,
  );
  const { url = '', title = null, description, text = '' } = page ?? {};
  const copies = sql.value<number>('SELECT members - 1 FROM copies WHERE id = ?', leader) ?? 0;
  return { url, title, ...snippetAmong([text, description], terms), score, copies };
}

export function searchIndex(sql: Sql, query: string, { host, ...pagination }: SearchOptions): SearchHit[] {
  const [limit, offset] = limitAndOffset(pagination, 10);
  const terms = readQuery(query);
  const area = host ? hostAreaOf(sql, host) : 0;
  if (terms.length === 0 || area === undefined) return [];
  const onHost = area ? ` AND "${hostWord(area)}"` : '';
  const all = `${terms.map(expressionOf).join(' AND ')}${onHost}`;
  const inTitle = `title: (${terms.map(expressionOf).join(' AND ')})${onHost}`;
  return bestGroups(sql, all, inTitle, offset + limit)
    .slice(offset, offset + limit)
    .map((match) => hitOf(sql, all, terms, match));
}
