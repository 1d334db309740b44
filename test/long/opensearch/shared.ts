import { onTestFinished } from 'vitest';
import { engineOf, linkToOpenSearch } from '../../../libs/search/engine/index.ts';
import { newCrawl, page } from '../../support/indexed.ts';
import { startFront } from '../../support/opensearch.ts';

export const shared = { server: undefined };

export async function newFront(options) {
  const front = await startFront(shared.server, options);
  onTestFinished(front.close);
  return front;
}

/** The documents that a user's own query finds. */
export async function documentsIn(index, query = { match_all: {} }) {
  await shared.server.ask('POST', `${index}/_refresh`);
  const { hits } = await shared.server.ask('POST', `${index}/_search`, { query, size: 10_000 });
  return hits.hits.map(({ _source }) => _source).sort((a, b) => (a.url < b.url ? -1 : 1));
}

/** Made-up pages at /0, /1 and so on. */
export const numbered = (count, from = 0) =>
  Array.from({ length: count }, (_, at) => page(`/${from + at}`, `n${from + at}`));

/** The ids of the pages that went to the server through a front, as often as they went. */
export const sentPages = ({ requests }) =>
  requests.flatMap(({ text }) =>
    [...text.matchAll(/^\{"index":\{"_index":"weft-[^"]+","_id":"([^"]+)"/gm)].map(([, id]) => id),
  );

/** An empty crawl's folder, linked to the server by way of a front of its own. */
export async function linkedCrawl() {
  const crawl = await newCrawl();
  const front = await newFront();
  await linkToOpenSearch(crawl.folder, front.url);
  const engine = await engineOf(crawl.folder, undefined);
  const warnings = [];
  const open = async (team) => {
    const indexer = await engine.openIndexer({ threads: 1, team, warn: (message) => warnings.push(message) });
    onTestFinished(() => indexer.close());
    return indexer;
  };
  const documents = (query) => documentsIn(engine.indexName, query);
  const texts = async () =>
    Object.fromEntries((await documents()).map(({ url, text }) => [new URL(url).pathname, text]));
  return { ...crawl, front, engine, warnings, open, documents, texts };
}
