import { typedHost } from '../catalog/ids.ts';
import type { SearchHit, SearchOptions } from '../catalog/index.ts';
import { limitAndOffset } from '../catalog/pagination.ts';
import { type Phrase, readQuery, snippetAmong, type Term } from '../words/index.ts';
import { foldCopies, type Group, type Match } from './fold.ts';
import type { CrawlIndexes } from './indexes.ts';
import { readAll } from './requests.ts';

/** OpenSearch's own limit on the hits of one request. */
const MAX_MATCHES = 10_000;
/** So many matches are looked at for each hit that is wanted, as they may be copies. */
const MATCHES_PER_HIT = 30;
const TEXTS_AT_ONCE = 50;
const BOOSTS = { 'words.title': 3, 'words.body': 1, 'words.extra': 1 };

interface RawMatch {
  readonly _score: number;
  readonly fields: {
    readonly 'copy.key': [string];
    readonly 'copy.standing': [number];
    readonly 'copy.digest'?: [string];
    readonly 'copy.sketch'?: [string];
  };
}

interface ShownPage {
  readonly url: string;
  readonly title: string | null;
  readonly description?: string | null;
  readonly text?: string;
}

/** Words go in as values, so nothing that a user types is syntax. */
function phraseIn(field: string, boost: number, { words, endsInPrefix }: Phrase): object {
  const query = words.join(' ');
  if (!endsInPrefix) return { match_phrase: { [field]: { query, boost } } };
  if (words.length === 1) return { prefix: { [field]: { value: query, boost } } };
  return { match_phrase_prefix: { [field]: { query, boost, max_expansions: 200 } } };
}

function queryOf(terms: readonly Term[], host: string | undefined): object {
  const anywhere = (phrase: Phrase): object[] =>
    Object.entries(BOOSTS).map(([field, boost]) => phraseIn(field, boost, phrase));
  return {
    bool: {
      must: terms.map(({ readings }) => ({ bool: { should: readings.flatMap(anywhere) } })),
      filter: host ? [{ term: { host: typedHost(host) } }] : [],
    },
  };
}

/** From doc values, so that no page's text is loaded. */
async function bestMatches({ connection, pages }: CrawlIndexes, query: object, size: number): Promise<Match[]> {
  const body = {
    query,
    size,
    sort: ['_score', 'copy.key'],
    track_total_hits: false,
    stored_fields: '_none_',
    docvalue_fields: ['copy.key', 'copy.standing', 'copy.digest', 'copy.sketch'],
  };
  const { hits } = await connection.ask<{ hits: { hits: RawMatch[] } }>((client) =>
    client.search({ index: pages, allow_partial_search_results: false, body }),
  );
  return hits.hits.map(({ _score: score, fields }) => ({
    score,
    key: fields['copy.key'][0],
    standing: fields['copy.standing'][0],
    digest: fields['copy.digest']?.[0],
    sketch: fields['copy.sketch'] && Buffer.from(fields['copy.sketch'][0], 'base64'),
  }));
}

async function bestGroups(indexes: CrawlIndexes, query: object, wanted: number): Promise<Group[]> {
  const size = Math.min(wanted * MATCHES_PER_HIT, MAX_MATCHES);
  const matches = await bestMatches(indexes, query, size);
  const groups = foldCopies(matches);
  // The last group may go on past the last match, and all the matches may be copies of a few pages.
  const isEnough = groups.length > wanted || matches.length < size || size === MAX_MATCHES;
  return isEnough ? groups : foldCopies(await bestMatches(indexes, query, MAX_MATCHES));
}

async function hitsOf(indexes: CrawlIndexes, groups: readonly Group[], terms: readonly Term[]): Promise<SearchHit[]> {
  const keys = groups.map(({ shown }) => shown.key);
  const fields = ['url', 'title', 'description', 'text'];
  const pages = await readAll<ShownPage>(indexes.connection, indexes.pages, keys, fields);
  return groups.flatMap(({ shown, best, size }) => {
    const page = pages.get(shown.key)?._source;
    // It was removed since it matched.
    if (!page) return [];
    const { url, title, text, description } = page;
    return { url, title, ...snippetAmong([text, description], terms), score: best.score, copies: size - 1 };
  });
}

export async function searchOpenSearch(
  indexes: CrawlIndexes,
  typed: string,
  { host, ...pagination }: SearchOptions,
): Promise<SearchHit[]> {
  const [limit, offset] = limitAndOffset(pagination, 10);
  const terms = readQuery(typed);
  if (terms.length === 0 || limit === 0) return [];
  const groups = (await bestGroups(indexes, queryOf(terms, host), offset + limit)).slice(offset, offset + limit);
  const hits: SearchHit[] = [];
  for (let from = 0; from < groups.length; from += TEXTS_AT_ONCE) {
    hits.push(...(await hitsOf(indexes, groups.slice(from, from + TEXTS_AT_ONCE), terms)));
  }
  return hits;
}
